"""Fill an encoder's cache folder. Run as a child process, so that a server never imports torch.

    python -m whytag.training.encoder.neural.prepare NAME FOLDER

Progress goes to standard error; standard output holds only the reason for a failure.
"""

import gc
import sys
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import numpy_helper

from whytag.models.embeddings.transformer import Graph, Transformer, run_directly
from whytag.models.errors import ModelError
from whytag.training.encoder.neural.backbone import (
    Backbone,
    SentenceEncoder,
    downloaded_revision,
    load_backbone,
)
from whytag.training.encoder.neural.export import agree, convert, export, run_in_torch
from whytag.training.encoder.parity import MIN_COSINE, PROBES, centred_cosine
from whytag.training.encoder.prepared import TOKENIZER, Prepared, language_of


def prepare(name: str, folder: Path) -> None:
    print("Fetching and loading it.", file=sys.stderr)
    backbone = load_backbone(name, newest=True)
    print("Exporting it to ONNX.", file=sys.stderr)
    module, tokenizer = SentenceEncoder(backbone.model), backbone.tokenizer
    _write_graphs(module, backbone, folder)

    def opened(precision: str) -> Transformer:
        return Transformer(Graph(folder / f"{precision}.onnx", name, "", precision), tokenizer)

    probes = tokenizer.tokenize(PROBES)
    expected = run_in_torch(module, probes)
    if not agree(run_directly(opened("fp32"), probes, True), expected):
        raise ModelError(f"The ONNX export of {name!r} does not agree with torch.")
    cosine = centred_cosine(run_directly(opened("int8"), probes, False), expected)
    prepared = Prepared(
        weights=backbone.fingerprint(),
        prefix=tokenizer.prefix,
        max_pieces=tokenizer.max_pieces,
        cpu_precision="int8" if cosine >= MIN_COSINE["int8"] else "fp32",
        language=language_of(tokenizer),
        revision=downloaded_revision(name),
    )
    (folder / TOKENIZER).write_text(tokenizer.definition, encoding="utf-8")
    prepared.write(folder)


def _write_graphs(module: SentenceEncoder, backbone: Backbone, folder: Path) -> None:
    """The export copies a graph many times, so a few rows stand in for the table of pieces."""
    model: Any = backbone.model
    embeddings = model.get_input_embeddings()
    table = embeddings.weight
    [name] = (name for name, weights in module.named_parameters() if weights is table)
    embeddings.weight = torch.nn.Parameter(table[: 8 + (embeddings.padding_idx or 0)].clone())
    fp32 = export(module, backbone)
    embeddings.weight = table
    for precision in ("fp32", "fp16", "int8"):
        _save(convert(fp32, precision), folder / f"{precision}.onnx", name, table)


def _save(model: onnx.ModelProto, path: Path, table_name: str, table: torch.Tensor) -> None:
    """The weights go in a file of their own: ONNX Runtime maps it, and a graph ends at 2 GiB."""
    with path.with_suffix(".data").open("wb") as data:
        for tensor in model.graph.initializer:
            weights = numpy_helper.to_array(tensor)
            if tensor.name.startswith(table_name):
                weights = table.detach().numpy().astype(weights.dtype, copy=False)
            if weights.ndim < 2:
                continue
            data.write(bytes(-data.tell() % 64))
            place = {"location": Path(data.name).name, "offset": data.tell()}
            place["length"] = data.write(weights.data)
            reference = onnx.TensorProto(
                name=tensor.name,
                data_type=tensor.data_type,
                dims=weights.shape,
                data_location=onnx.TensorProto.EXTERNAL,
                external_data=[{"key": key, "value": str(value)} for key, value in place.items()],
            )
            tensor.CopyFrom(reference)
    onnx.save(model, path)


if __name__ == "__main__":
    torch.set_num_threads(1)  # It has little to compute, and more would spin beside the compiler.
    try:
        prepare(sys.argv[1], Path(sys.argv[2]))
    except ModelError as error:
        print(error)
        sys.exit(1)
    gc.freeze()  # Or the exit would search all of torch for garbage.
