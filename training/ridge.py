"""The closed-form fit that `fast` and `accurate` share.

Its examples are the lessons, then their highlights, then the generic messages.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve

from models.arrays import Floats, Ints
from training.syllabus import Syllabus

_MOST_LESSONS, _MOST_CORRECTIONS, _MOST_HIGHLIGHTS = 400, 100, 200
_REJECTED = -0.5
_ROUNDS = 8


class Penalties(NamedTuple):
    """The ridge's λ for each kind of example: the smaller, the closer it is fitted."""

    lesson: float
    highlight: float
    generic: float


class Ridge:
    def __init__(self, syllabus: Syllabus, generic: int, penalties: Penalties) -> None:
        marked, none = syllabus.marked_lessons, np.zeros((generic, len(syllabus.tags)), np.float32)
        targets = [syllabus.given + _REJECTED * syllabus.rejected, syllabus.marked_tags, none]
        # A highlight for one of a lesson's tags says nothing of its others.
        of_highlights = syllabus.trust[marked] * (1 - syllabus.given[marked]) + syllabus.marked_tags
        sizes = [len(syllabus.lessons), len(marked), generic]
        groups = _groups(syllabus, generic)
        members = np.bincount(groups).astype(np.float32)
        self._merge = sparse.csr_array((1 / members[groups], (groups, np.arange(len(groups)))))
        self._targets = self._merge @ np.concatenate(targets)
        self._trust = self._merge @ np.concatenate([syllabus.trust, of_highlights, none + 1])
        self._penalties = self._merge @ np.repeat(np.array(penalties, np.float32), sizes) / members
        self._size_classes = syllabus.size_classes

    def fit(self, *blocks: Floats | sparse.csr_array) -> tuple[list[Floats], Floats]:
        """Each block of features' weights, as [features, tags], and the length of each tag's."""
        merged = [self._merge @ block for block in blocks]
        kernel: Floats = np.sum([_gram(block) for block in merged], axis=0)
        duals = np.empty_like(self._targets)
        for trust, tags in self._tags_by_trust():
            duals[:, tags] = self._solve(kernel, trust, tags)
        lengths = np.sqrt(np.maximum((duals * (kernel @ duals)).sum(axis=0), 0))
        return [block.T @ duals for block in merged], lengths

    def _tags_by_trust(self) -> list[tuple[Floats, Ints]]:
        """Tags of one size trust each example alike, and so share a factorisation."""
        shared: dict[bytes, tuple[Floats, list[int]]] = {}
        for size in np.unique(self._size_classes):
            tags = np.flatnonzero(self._size_classes == size)
            trust = np.where(self._trust[:, tags] > 0, self._trust[:, tags], 1).min(axis=1)
            shared.setdefault(trust.tobytes(), (trust, []))[1].extend(tags)
        return [(trust, np.array(tags)) for trust, tags in shared.values()]

    def _solve(self, kernel: Floats, trust: Floats, tags: Ints) -> Floats:
        factor = cho_factor(kernel + np.diag(self._penalties / trust), check_finite=False)
        targets, silent = self._targets[:, tags], self._trust[:, tags] == 0
        # Where an example says nothing of a tag, its target becomes what the others predict.
        for _ in range(_ROUNDS if silent.any() else 0):
            predicted = kernel @ cho_solve(factor, targets, check_finite=False)
            targets = np.where(silent, predicted, targets)
        duals: Floats = cho_solve(factor, targets, check_finite=False)
        return duals


def _gram(block: Floats | sparse.csr_array) -> Floats:
    products: Any = block @ block.T
    return np.asarray(products.toarray() if sparse.issparse(products) else products, np.float32)


def _groups(syllabus: Syllabus, generic: int) -> Ints:
    """Past a few hundred, examples of one kind are averaged: all count, and time stays linear."""
    corrects = syllabus.rejected.any(axis=1)
    lessons = np.empty(len(syllabus.lessons), np.int64)
    lessons[~corrects] = _runs(syllabus.kinds[~corrects], _MOST_LESSONS)
    lessons[corrects] = len(lessons) + _runs(syllabus.kinds[corrects], _MOST_CORRECTIONS)
    highlights = _runs(syllabus.marked_columns, _MOST_HIGHLIGHTS)
    apart = [lessons, 2 * len(lessons) + highlights, -1 - np.arange(generic)]
    return np.unique(np.concatenate(apart), return_inverse=True)[1]


def _runs(kinds: Ints, most: int) -> Ints:
    """Number equal runs within each kind, about `most` in all."""
    order = kinds.argsort(kind="stable")
    first = kinds[order].searchsorted(kinds[order])
    sizes = kinds[order].searchsorted(kinds[order], "right") - first
    allowed = np.ceil(sizes * most / max(len(kinds), 1)).astype(np.int64)
    runs = np.empty(len(kinds), np.int64)
    runs[order] = first + (np.arange(len(kinds)) - first) * np.minimum(allowed, sizes) // sizes
    return runs
