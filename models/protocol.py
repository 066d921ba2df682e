"""What every model is: documents in, scores and reasons out."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from whytag.models.arrays import Flags, Floats, Ints
from whytag.models.embeddings.transformer import Run
from whytag.models.evidence import Span, find_evidence
from whytag.models.text.document import Document

TagId = str
CueKind = Literal["sender", "recipient", "list", "thread"]

NO_SPANS: Ints = np.zeros((0, 2), np.int64)


class Cue(NamedTuple):
    """Something besides the text that spoke for a tag."""

    kind: CueKind
    value: str
    share: float
    """Of all that spoke for the tag."""


class Reasons(NamedTuple):
    words: Ints
    """Each one's start and end in the text."""
    sentences: Ints
    attention: Floats
    """Each sentence's share of the decision; sums to 1."""
    rationale: Floats | None
    """The probability that the owner would highlight each word, where the model has one."""
    support: Callable[[int], Floats]
    """For the tag at an index, how strongly each word speaks for it, from 0 to 1."""
    cues: Callable[[int], list[Cue]] | None = None
    """For the tag at an index, the strongest first. The papers' models have none."""

    def evidence(self, column: int) -> list[Span]:
        return find_evidence(self.words, self.sentences, self.support(column))


class Prediction(NamedTuple):
    scores: Floats
    """One probability for each of the model's tags, in their order."""
    reasons: Reasons | None = None
    truncated: bool = False
    precedents: Callable[[int], list[tuple[Any, float]]] | None = None
    """For the tag at an index, the lessons that added most to its score, and their shares."""


class Model(Protocol):
    """A fitted model. It is immutable, so any number of threads may share it."""

    @property
    def tags(self) -> tuple[TagId, ...]: ...

    @property
    def single_label(self) -> bool:
        """Whether the scores are one distribution, of which the best tag is the answer."""

    @property
    def nbytes(self) -> int:
        """The memory that it holds, leaving out the shared encoder and word vectors."""

    def predict(self, documents: Sequence[Document], run: Run, explain: bool) -> list[Prediction]:
        """It calls `run` for all the documents together, so that they share batches.

        No document's prediction depends on the others.
        """

    def scores(self, documents: Sequence[Document], run: Run) -> Floats:
        """[documents, tags]: the scores of `predict` in a new array, for any number of them."""


class SecondModel(Model, Protocol):
    """The model that `auto` asks where the first defers to it."""

    @property
    def mistakes(self) -> float:
        """How many of the mailbox's latest lessons it got wrong, from the earlier ones alone."""


class FirstModel(Model, Protocol):
    """The model that `auto` asks first."""

    def defers(self, scores: Floats, thresholds: Floats, second: SecondModel | None) -> Flags:
        """[messages]: where the encoder is worth its cost.

        `scores` are its own, [messages, tags], and `thresholds` the mailbox's, [tags]. Knowing
        `second` can only make it defer less.
        """
