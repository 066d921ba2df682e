"""What a similarity of texts cannot see: senders, lists, names, and copies of a lesson."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints
from models.document import Document
from models.vectors import find, key_of

_VERDICT_WEIGHT = np.float32(0.95)


class Marks(NamedTuple):
    """What the shortcuts know a message by."""

    cues: Ints
    """The keys of its sender, its list and its words."""
    template: int
    """The same for messages that differ only in numbers and dates."""


@dataclass(frozen=True)
class Shortcuts:
    cues: Ints
    chances: Floats
    """[cues, tags]: the probability that the cue brings the tag, whatever the text."""
    templates: Ints
    verdicts: np.ndarray
    """[templates, tags]: 1 where the lesson has the tag, -1 where not, 0 where it does not say."""

    def apply(self, probabilities: Floats, marks: Marks) -> Floats:
        if len(self.cues):
            rows, found = find(self.cues, marks.cues)
            if found.any():
                probabilities = 1 - (1 - probabilities) * (1 - self.chances[rows[found]]).prod(0)
        row = self.templates.searchsorted(marks.template)
        if row < len(self.templates) and self.templates[row] == marks.template:
            verdict = self.verdicts[row]
            taught = _VERDICT_WEIGHT * (verdict > 0) + (1 - _VERDICT_WEIGHT) * probabilities
            probabilities = np.where(verdict == 0, probabilities, taught)
        return probabilities

    def brought_by(self, keys: Ints, tag: int) -> Floats:
        """The chance that each word brings the tag by itself."""
        if not len(self.cues):
            return np.zeros(len(keys), np.float32)
        rows, found = find(self.cues, keys)
        chances: Floats = self.chances[rows, tag] * found
        return chances

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in vars(self).values())


def origin_keys(document: Document) -> tuple[int, int]:
    """The keys of the sender and the list; 0 for one that the message lacks."""
    sender, list_id = document.sender, document.list_id
    # "Ana <ana@example.com>" is ana@example.com, whatever she calls herself today.
    return (
        key_of("from " + _address(sender)) if sender else 0,
        key_of("list " + _address(list_id)) if list_id else 0,
    )


def _address(header: str) -> str:
    return header.rpartition("<")[2].partition(">")[0].strip().casefold()
