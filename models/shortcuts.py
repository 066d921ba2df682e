"""What a similarity of texts cannot see: senders, lists, names, and copies of a lesson."""

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from models.arrays import Floats, Ints
from models.bags import Bag
from models.document import Document
from models.vectors import find
from models.voices import Voices

_VERDICT_WEIGHT = np.float32(0.95)


@dataclass(frozen=True)
class Shortcuts:
    voices: Voices
    cues: Ints
    """The keys of senders, lists and names."""
    chances: Floats
    """[cues, tags]: the probability that the cue brings the tag, whatever the text."""
    templates: Ints
    verdicts: np.ndarray
    """[templates, tags]: 1 where the lesson has the tag, -1 where not, 0 where it does not say."""

    def apply(self, probabilities: Floats, document: Document, bag: Bag) -> Floats:
        if not len(bag.keys):
            probabilities = np.zeros_like(probabilities)
        if len(self.cues):
            words = bag.keys[self.voices.heeded[bag.zones]]
            rows, found = find(self.cues, np.concatenate([origin_keys(document), words]))
            if found.any():
                probabilities = 1 - (1 - probabilities) * (1 - self.chances[rows[found]]).prod(0)
        row = self.templates.searchsorted(bag.template)
        if row < len(self.templates) and self.templates[row] == bag.template:
            verdict = self.verdicts[row]
            taught = _VERDICT_WEIGHT * (verdict > 0) + (1 - _VERDICT_WEIGHT) * probabilities
            probabilities = np.where(verdict == 0, probabilities, taught)
        return probabilities

    def brought_by(self, bag: Bag, tag: int) -> Floats:
        """The chance that each word brings the tag by itself."""
        if not len(self.cues):
            return np.zeros(len(bag.keys), np.float32)
        rows, found = find(self.cues, bag.keys)
        chances: Floats = self.chances[rows, tag] * (found & self.voices.heeded[bag.zones])
        return chances

    @property
    def nbytes(self) -> int:
        return sum(getattr(part, "nbytes", 0) for part in vars(self).values())


def origin_keys(document: Document) -> tuple[int, int]:
    """The keys of the sender and the list; 0 for one that the message lacks."""
    sender, list_id = document.sender, document.list_id
    # "Ana <ana@example.com>" is ana@example.com, whatever she calls herself today.
    return (
        _key("from", sender) if sender else 0,
        _key("list", list_id) if list_id else 0,
    )


def _key(kind: str, header: str) -> int:
    address = header.rpartition("<")[2].partition(">")[0].strip().casefold()
    digest = blake2b(f"{kind} {address}".encode(errors="replace"), digest_size=7).digest()
    return int.from_bytes(digest)
