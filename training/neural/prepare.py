"""Fill an encoder's cache folder. Run as a child process, so that a server never imports torch.

    python -m training.neural.prepare NAME FOLDER

Progress goes to standard error; standard output holds only the reason for a failure.
"""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from tqdm import tqdm

from models.arrays import Floats
from models.errors import ModelError
from models.pieces import Pieces, pad
from models.transformer import Graph, Transformer, run_directly
from training.encoder import Prepared, centred_cosine
from training.neural.backbone import Backbone, load_backbone, mean_pool
from training.neural.export import convert, export

MIN_INT8_COSINE = 0.97
"""Below this, `auto` keeps to fp32: some models have outliers that eight bits cannot hold."""

# Invented, and of differing lengths.
PROBES = [
    "Thanks!",
    "Lunch on Friday?",
    "Your invoice for March is two weeks overdue.",
    "The build failed again after last night's merge, so please hold the release.",
    "We are sorry to say that flight 212 to Lisbon is cancelled; you have been moved to the next.",
    "Could you sign both copies of the lease and send one back to our office by Monday?",
    "Half price on all garden furniture, this weekend only",
    "Die Besprechung wurde auf Donnerstag verschoben.",
]


class SentenceEncoder(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        states = self.model(input_ids=ids, attention_mask=mask)[0]
        return mean_pool(states, mask), states


def prepare(name: str, folder: Path) -> None:
    print("Fetching and loading it.", file=sys.stderr)
    backbone = load_backbone(name)
    print("Exporting it to ONNX.", file=sys.stderr)
    fp32 = export(SentenceEncoder(backbone.model), backbone)
    for precision in ("fp32", "fp16", "int8"):
        (folder / f"{precision}.onnx").write_bytes(convert(fp32, precision))

    def opened(precision: str) -> Transformer:
        return Transformer(Graph(folder / f"{precision}.onnx", name, "", precision), tokenizer)

    tokenizer = backbone.tokenizer
    probes = tokenizer.tokenize(PROBES)
    expected = _torch_vectors(backbone, probes)
    if not np.allclose(_vectors(opened("fp32"), probes), expected, atol=1e-3):
        raise ModelError(f"The ONNX export of {name!r} does not agree with torch.")
    cosine = centred_cosine(_vectors(opened("int8"), probes), expected)
    prepared = Prepared(
        weights=backbone.fingerprint(),
        prefix=tokenizer.prefix,
        max_pieces=tokenizer.max_pieces,
        cpu_precision="int8" if cosine >= MIN_INT8_COSINE else "fp32",
    )
    np.save(folder / "pieces.npy", distil(opened(prepared.cpu_precision), tokenizer.definition))
    (folder / "tokenizer.json").write_text(tokenizer.definition, encoding="utf-8")
    (folder / "encoder.json").write_text(json.dumps(asdict(prepared)))


def distil(encoder: Transformer, definition: str) -> np.ndarray:
    """Each piece of the vocabulary through the encoder alone, less the mean of them all."""
    tokenizer = Tokenizer.from_str(definition)
    tokenizer.no_padding()
    first, last = tokenizer.encode("").ids
    offsets = np.zeros((3, 2), dtype=np.int64)
    table = np.empty((tokenizer.get_vocab_size(), encoder.dimensions), dtype=np.float32)
    for start in tqdm(range(0, len(table), 1024), "Distilling word vectors", mininterval=5):
        ids = range(start, min(start + 1024, len(table)))
        alone = [Pieces("", np.array([first, piece, last]), offsets) for piece in ids]
        table[ids] = _vectors(encoder, alone)
    table -= table.mean(axis=0)
    return table.astype(np.float16)


def _vectors(encoder: Transformer, sentences: list[Pieces]) -> Floats:
    return np.stack([output.vector for output in run_directly(encoder, sentences, False)])


def _torch_vectors(backbone: Backbone, sentences: list[Pieces]) -> Floats:
    ids, mask = map(torch.from_numpy, pad(sentences, max(map(len, sentences))))
    with torch.no_grad():
        vectors: Floats = SentenceEncoder(backbone.model)(ids, mask)[0].numpy()
    return vectors


if __name__ == "__main__":
    try:
        prepare(sys.argv[1], Path(sys.argv[2]))
    except ModelError as error:
        print(error)
        sys.exit(1)
