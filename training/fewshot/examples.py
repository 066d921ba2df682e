"""The rows of a fit: generic mail, and then each lesson followed by its highlights."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from whytag.models.arrays import Flags, Floats, Ints, Tensors
from whytag.models.fewshot.features import NO_HEADERS
from whytag.models.fewshot.pooling import Tokens
from whytag.models.fewshot.terms import Terms
from whytag.models.fewshot.zones import ZoneRoles
from whytag.models.held import Held
from whytag.training.fewshot.dataset import TrainingSet
from whytag.training.fewshot.features import phrases_of
from whytag.training.lesson import Lesson

NONE = -1


class Example(NamedTuple):
    terms: Held[Terms]
    mean: Floats
    """Of its word vectors, without the rationale head."""
    phrases: Tokens | None
    headers: Ints = NO_HEADERS
    lesson: int = NONE
    """Its place in the training set. Generic mail has none."""
    highlighted: int = NONE
    """Where it is only a lesson's highlights, the column of their tag."""


class Examples:
    def __init__(
        self,
        data: TrainingSet,
        roles: ZoneRoles,
        generic: Sequence[Example],
        encodings: Mapping[Lesson, Tensors],
    ) -> None:
        self.rows = [*generic]
        for at, (lesson, features) in enumerate(zip(data.lessons, data.features, strict=True)):
            encoding = encodings.get(lesson)
            phrases = phrases_of(encoding).tokens(roles) if encoding else None
            self.rows.append(Example(*features.whole(roles), phrases, features.headers, at))
            for tag, text in features.highlighted.items() if features.highlights else ():
                phrases = features.highlighted_phrases(encoding, tag) if encoding else None
                self.rows.append(Example(*text, phrases, NO_HEADERS, at, data.column[tag]))
        self.lessons: Ints = np.array([row.lesson for row in self.rows], np.int64)
        self.highlighted: Ints = np.array([row.highlighted for row in self.rows], np.int64)
        self.is_highlight: Flags = self.highlighted != NONE
        self.of_lessons: Ints = np.flatnonzero((self.lessons != NONE) & ~self.is_highlight)
        """The row of each lesson."""

    def __len__(self) -> int:
        return len(self.rows)
