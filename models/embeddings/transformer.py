"""A transformer with its tokenizer: the shared encoder, or a fine-tuned one."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from whytag.models.arrays import Floats, Ints
from whytag.models.embeddings.pieces import Pieces, PieceTokenizer, pad
from whytag.models.embeddings.runtime import CPU, GPU_BYTES, open_session

__all__ = [
    "Backend",
    "Graph",
    "Output",
    "Pieces",
    "Run",
    "Transformer",
    "remembering",
    "run_directly",
    "run_grouped",
]


class Output(NamedTuple):
    vector: Floats
    """For the whole sentence. The encoder's is the mean of the pieces, and not of unit length."""
    pieces: Floats | None
    """A row for each piece, where that was asked for."""


@dataclass(frozen=True)
class Graph:
    """An ONNX graph from `ids` and `mask` to `vector` and `pieces`."""

    onnx: Path | bytes
    name: str
    weights: str
    """Identifies the weights that it was made from, the same in every precision."""
    precision: str


class Backend(Protocol):
    """What does a transformer's arithmetic."""

    provider: str
    dimensions: int

    def __call__(self, ids: Ints, mask: Ints) -> Sequence[Floats]:
        """A padded batch's `vector` and `pieces`."""


class OnnxBackend:
    def __init__(self, graph: Graph, provider: str, threads: int, gpu_bytes: int) -> None:
        self._session = open_session(graph.onnx, provider, threads, gpu_bytes)
        self.provider = provider
        self.dimensions: int = self._session.get_outputs()[0].shape[-1]

    def __call__(self, ids: Ints, mask: Ints) -> Sequence[Floats]:
        outputs: list[Floats] = self._session.run(["vector", "pieces"], {"ids": ids, "mask": mask})
        return outputs


class Transformer:
    def __init__(
        self,
        graph: Graph,
        tokenizer: PieceTokenizer,
        provider: str | Backend = CPU,
        threads: int = 0,
        gpu_bytes: int = GPU_BYTES,
    ) -> None:
        """`provider` names one of ONNX Runtime's, or is a back end that stands in for the graph."""
        if isinstance(provider, str):
            provider = OnnxBackend(graph, provider, threads, gpu_bytes)
        self._backend = provider
        self._tokenizer = tokenizer
        self.provider, self.dimensions = provider.provider, provider.dimensions
        # A CPU pays for every padded piece and is full early; a GPU pays for every call.
        self.length_step, self.batch_pieces = (4, 1024) if self.provider == CPU else (32, 16_384)
        self.name = graph.name
        self.weights = graph.weights
        self.precision = graph.precision
        self.fingerprint = f"{graph.weights}-{graph.precision}"
        self.folder = graph.onnx.parent if isinstance(graph.onnx, Path) else None
        self.nbytes = 2 * len(graph.onnx) if isinstance(graph.onnx, bytes) else 0
        """For a graph in memory: ONNX Runtime keeps it, beside its own copy of the weights."""

    def tokenize(self, texts: Sequence[str]) -> list[Pieces]:
        return self._tokenizer.tokenize(texts)

    def batches(self, sentences: Sequence[Pieces]) -> list[list[int]]:
        """Group indexes so that no sentence's result depends on its batch mates.

        How far a sentence is padded depends on itself alone. Its arithmetic is then the same in
        any batch, which matters in int8, where a last bit can round a value the other way.
        """
        groups = defaultdict(list)
        for index, sentence in enumerate(sentences):
            groups[self.padded_length(sentence)].append(index)
        batches = []
        for length, group in sorted(groups.items()):
            size = self.batch_size(length)
            batches += [group[at : at + size] for at in range(0, len(group), size)]
        return batches

    def forward(self, batch: Sequence[Pieces]) -> list[Output]:
        """One call to the back end, for one of `batches`."""
        ids, mask = pad(batch, max(map(self.padded_length, batch)))
        vectors, pieces = self._backend(ids, mask)
        return [
            Output(vectors[row], np.array(pieces[row, : len(sentence)]))
            for row, sentence in enumerate(batch)
        ]

    def batch_size(self, padded_length: int) -> int:
        return max(1, self.batch_pieces // padded_length)

    def padded_length(self, sentence: Pieces) -> int:
        """Longer sentences are rarer and lose less to padding, so their steps are larger."""
        length = len(sentence)
        step = self.length_step * (1 if length <= 24 else 2 if length <= 64 else 4)
        rounded = length + -length % step
        return min(rounded, self._tokenizer.max_pieces)


Run = Callable[[Transformer, Sequence[Pieces], bool], list[Output]]
"""Gives each sentence's output, with its pieces' if the flag is set. Blocks until it has all."""


def run_directly(
    transformer: Transformer, sentences: Sequence[Pieces], with_pieces: bool
) -> list[Output]:
    """The `Run` that uses the caller's thread, and no queue."""
    outputs = {}
    for batch in transformer.batches(sentences):
        results = transformer.forward([sentences[index] for index in batch])
        for index, output in zip(batch, results, strict=True):
            outputs[index] = output if with_pieces else Output(output.vector, None)
    return [outputs[index] for index in range(len(sentences))]


def remembering() -> Run:
    """A `run_directly` for one transformer, which runs no sentence twice."""
    outputs: dict[str, Output] = {}

    def run(transformer: Transformer, sentences: Sequence[Pieces], _: bool) -> list[Output]:
        new = [sentence for sentence in sentences if sentence.text not in outputs]
        for sentence, output in zip(new, run_directly(transformer, new, True), strict=True):
            outputs[sentence.text] = output
        return [outputs[sentence.text] for sentence in sentences]

    return run


def run_grouped(
    run: Run, transformer: Transformer, groups: Sequence[Sequence[str]], with_pieces: bool
) -> list[tuple[list[Pieces], list[Output]]]:
    """Each group's sentences, tokenised, and their outputs, from one call of `run` for all."""
    sentences = transformer.tokenize([text for group in groups for text in group])
    outputs = run(transformer, sentences, with_pieces) if sentences else []
    edges = pairwise(accumulate(map(len, groups), initial=0))
    return [(sentences[start:end], outputs[start:end]) for start, end in edges]
