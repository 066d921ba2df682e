"""The shared encoder: prepared once into a cache, then opened without torch or the network."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from whytag.models.embeddings.runtime import (
    CPU,
    GPU_BYTES,
    PRECISIONS,
    TORCH_CUDA,
    TORCH_MPS,
    cpu_quota,
)
from whytag.models.embeddings.transformer import Backend, Graph, Transformer
from whytag.models.errors import ModelError
from whytag.models.folders import cache_home
from whytag.training.encoder.devices import choose_provider
from whytag.training.encoder.prepared import FORMAT, Language, Prepared, read_tokenizer

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# As `python -m`, but with rarer garbage collections, which slow torch's import and numba's work.
_RUN_MODULE = [
    sys.executable,
    "-P",
    "-c",
    "import gc, runpy, sys; gc.set_threshold(200_000); "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__')",
]


def open_encoder(
    name: str,
    device: str = "auto",
    precision: str = "auto",
    threads: int = 0,
    gpu_bytes: int = GPU_BYTES,
) -> Transformer:
    """The encoder of that Hugging Face name or folder. With 0 threads it follows the CPU quota."""
    name, provider = full_name(name), choose_provider(device, precision)
    folder = _prepared_folder(name)
    with _advising(folder):
        prepared = Prepared.read(folder)
        tokenizer = read_tokenizer(folder, prepared.prefix, prepared.max_pieces)
    if precision == "auto":
        precision = prepared.cpu_precision if provider == CPU else PRECISIONS[provider][0]
    graph = Graph(folder / f"{precision}.onnx", name, prepared.weights, precision)
    backend: str | Backend = provider
    if provider in (TORCH_CUDA, TORCH_MPS):
        from whytag.training.encoder.neural.torch_backend import open_backend

        backend = open_backend(name, folder, provider, precision, gpu_bytes)
    with _advising(folder):
        return Transformer(graph, tokenizer, backend, threads, gpu_bytes)


def prepare_encoder(name: str, device: str = "auto", precision: str = "auto") -> Path:
    """The encoder's cache folder, made on first use. It serves every device and precision."""
    choose_provider(device, precision)  # To refuse them before the wait, and not after it.
    return _prepared_folder(full_name(name))


def language(encoder: Transformer) -> Language:
    return Prepared.read(encoder.folder).language if encoder.folder else "other"


def full_name(name: str) -> str:
    return MULTILINGUAL if name == "multilingual" and not Path(name).is_dir() else name


@contextmanager
def _advising(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, ModelError) as error:
        raise ModelError(
            f"The encoder does not open: {error}. Delete {folder} to have it prepared again."
        ) from error


def _prepared_folder(name: str) -> Path:
    folder = _cache_folder(name)
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                _prepare(name, folder)
    return folder


def _cache_folder(name: str) -> Path:
    identity: list[object] = [FORMAT, name]
    if (source := Path(name)).is_dir():  # Other weights in the same folder are another encoder.
        files = sorted(file for file in source.resolve().iterdir() if file.is_file())
        identity = [FORMAT, *((str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in files)]
    digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:12]
    label = re.sub(r"[^A-Za-z0-9-]", "_", source.name)[:64]
    return cache_home() / "encoders" / f"{label}-{digest}"


def _prepare(name: str, folder: Path) -> None:
    print(f"Preparing the encoder {name}. This happens once, into {folder}.", file=sys.stderr)
    for abandoned in folder.parent.glob(f"{folder.name}.partial-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    staging = tempfile.TemporaryDirectory(prefix=f"{folder.name}.partial-", dir=folder.parent)
    with staging, _compiling_meanwhile():
        (files := Path(staging.name) / "files").mkdir()
        child = subprocess.run(
            [*_RUN_MODULE, "whytag.training.encoder.neural.prepare", name, files],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )
        if child.returncode:
            ended = f"Preparing the encoder {name!r} failed with status {child.returncode}."
            raise ModelError(child.stdout.strip() or ended)
        for file in files.iterdir():  # Or a power cut could leave the folder with empty files.
            with file.open("r+b") as written:
                os.fsync(written.fileno())
        files.rename(folder)


@contextmanager
def _compiling_meanwhile() -> Iterator[None]:
    """A second core compiles the loops. Nobody waits for it: each loop is kept as it is done."""
    if cpu_quota() < 2:
        yield
        return
    child = subprocess.Popen(
        [*_RUN_MODULE, "whytag.training.compile_ahead"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    threading.Thread(target=child.wait, name="compiler", daemon=True).start()
    try:
        yield
    except BaseException:
        child.kill()
        raise
