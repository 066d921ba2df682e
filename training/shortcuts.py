"""Learn which senders, lists and names bring a tag, and what each lesson's copies should get."""

import numpy as np
from scipy import sparse

from models.arrays import Floats, Ints
from models.shortcuts import Shortcuts
from training.syllabus import Syllabus

# A cue's chance is k² / (n² + doubt), where k of its n lessons have the tag. So one highlight of a
# name is enough; a list takes two lessons, and a sender three.
_NAME_DOUBT, _LIST_DOUBT, _SENDER_DOUBT = 0.25, 2.0, 5.0
_DESPITE_HIGHLIGHT = 0.25
_LEAST_CHANCE = 0.1


def fit_shortcuts(syllabus: Syllabus) -> Shortcuts:
    senders, lists = np.array([note.origin for note in syllabus.notes], np.int64).reshape(-1, 2).T
    # A highlight says that the reason lay in the text, and not in who wrote it.
    unexplained = syllabus.unmarked + _DESPITE_HIGHLIGHT * (syllabus.given - syllabus.unmarked)
    found = [
        _origins(senders, unexplained, syllabus.trust, _SENDER_DOUBT),
        _origins(lists, syllabus.given, syllabus.trust, _LIST_DOUBT),
        _names(syllabus),
    ]
    keys, chances = (np.concatenate(parts) for parts in zip(*found, strict=True))
    kept = np.flatnonzero((keys != 0) & (chances.max(axis=1, initial=0) >= _LEAST_CHANCE))
    kept = kept[keys[kept].argsort()]
    return Shortcuts(syllabus.voices, keys[kept], chances[kept], *_copies(syllabus))


def _origins(keys: Ints, tagged: Floats, trust: Floats, doubt: float) -> tuple[Ints, Floats]:
    distinct, members = _grouped(keys)
    return distinct, (members @ tagged) ** 2 / ((members @ trust) ** 2 + doubt)


def _names(syllabus: Syllabus) -> tuple[Ints, Floats]:
    named = [pair for note in syllabus.notes for pair in note.names.items()]
    if not named:
        return np.zeros(0, np.int64), np.zeros((0, len(syllabus.tags)), np.float32)
    names = np.unique(np.concatenate([keys for _, keys in named]))
    highlighted = np.zeros((len(names), len(syllabus.tags)), np.float32)
    for tag, keys in named:
        highlighted[names.searchsorted(keys), syllabus.column[tag]] = 1
    keys_of_lessons = [note.text.bag.keys for note in syllabus.notes]
    words = np.concatenate(keys_of_lessons)
    owners = np.arange(len(syllabus.notes)).repeat([*map(len, keys_of_lessons)])
    hits = np.isin(words, names)
    holders = sparse.csr_array(
        (np.ones(hits.sum(), np.float32), (names.searchsorted(words[hits]), owners[hits])),
        shape=(len(names), len(syllabus.notes)),
    )
    tagged, seen = (np.maximum(holders @ each, 1) for each in (syllabus.given, syllabus.trust))
    return names, highlighted * tagged**2 / (seen**2 + _NAME_DOUBT)


def _copies(syllabus: Syllabus) -> tuple[Ints, np.ndarray]:
    """A lesson that hangs on a name has no copies: the name is what a copy would change."""
    keys = np.array(
        [0 if note.names else note.text.bag.template for note in syllabus.notes], np.int64
    )
    templates, members = _grouped(keys)
    given, rejected = members @ syllabus.given, members @ syllabus.rejected
    alone = members.sum(axis=1)[:, None] == 1
    unlisted = (1 - syllabus.given) * syllabus.trust
    denied = (members @ (unlisted >= 1) > 0) | (alone & (members @ unlisted > 0))
    verdicts = np.where(rejected > 0, -1, (given > 0).astype(np.int8) - denied).astype(np.int8)
    return templates[templates != 0], verdicts[templates != 0]


def _grouped(keys: Ints) -> tuple[Ints, sparse.csr_array]:
    """The distinct keys, and which lessons have each."""
    distinct, rows = np.unique(keys, return_inverse=True)
    ones = np.ones(len(keys), np.float32)
    return distinct, sparse.csr_array(
        (ones, (rows, np.arange(len(keys)))), (len(distinct), len(keys))
    )
