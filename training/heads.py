"""What `fast` and `accurate` both make of their examples' vectors, besides the ridge."""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, unit
from models.focus import Focus
from models.reasons import Highlighter
from training.syllabus import Syllabus

_BIAS = 5.0
_LEAST_BIAS_SHARE = 0.6


class Examples(NamedTuple):
    """A unit vector for each of a syllabus's lessons and highlights, and each generic message."""

    lessons: Floats
    highlights: Floats
    generic: Floats

    @classmethod
    def of(cls, rows: Floats, syllabus: Syllabus) -> "Examples":
        return cls(*np.split(rows, np.cumsum([len(syllabus.lessons), len(syllabus.marked)])))


@cache
def constants(model: str, part: str) -> Floats:
    """Fitted on the dev splits by `python -m benchmarks.calibrate`."""
    fitted = json.loads(files("training").joinpath("constants.json").read_bytes())
    return np.array(fitted[model][part], np.float32)


def fit_focus(syllabus: Syllabus, plain: Examples, ordinary: Floats | float = 0.0) -> Focus:
    """A tag's prototype is the mean of its highlights; a lesson without any counts whole.

    Where nothing at all is highlighted, a bias would only amplify chance.
    """
    if not syllabus.marked:
        return Focus(plain.lessons[:0].copy(), syllabus.zone_limits)
    unmarked = syllabus.given.copy()
    np.subtract.at(unmarked, syllabus.marked_lessons, syllabus.marked_tags)
    sums = syllabus.marked_tags.T @ plain.highlights + unmarked.T @ plain.lessons
    strengths = _BIAS * np.maximum(syllabus.highlighted_share, _LEAST_BIAS_SHARE)
    directions = unit(sums / syllabus.counts[:, None] - ordinary)
    return Focus(strengths[:, None] * directions, syllabus.zone_limits)


def fit_highlighter(syllabus: Syllabus, plain: Examples, weights: Floats) -> Highlighter:
    marked = plain.highlights if syllabus.marked else plain.lessons
    others = plain.lessons if syllabus.marked else plain.generic
    direction = unit(marked.sum(axis=0) / max(len(marked), 1) - _ORDINARY * others.mean(axis=0))
    words = [
        (sum(each.words for each in note.highlights), len(note.text.keys))
        for note in syllabus.notes
        if note.highlights
    ]
    highlighted, distinct = np.sum([(1, 8), *words], axis=0)
    return Highlighter(direction, syllabus.highlight_words, np.log(highlighted / distinct), weights)


_ORDINARY = 0.7


def traits_of(syllabus: Syllabus, examples: Examples, lengths: Floats) -> Floats:
    """[tags, traits]: what decides where a tag's raw scores lie."""
    centres = syllabus.given.T @ examples.lessons / syllabus.counts[:, None]
    directions = unit(centres)
    overlaps = directions @ directions.T - 2 * np.eye(len(centres), dtype=np.float32)
    brevity = np.array([30 / (30 + len(note.text.keys)) for note in syllabus.notes], np.float32)
    columns = [
        1,
        np.log(np.maximum(lengths, 0.3)),
        syllabus.counts**-0.5,
        np.linalg.norm(centres, axis=1),
        overlaps.max(axis=1, initial=0),
        np.sqrt(np.mean((examples.generic @ directions.T) ** 2, axis=0)),
        brevity @ syllabus.given / syllabus.counts,
        syllabus.highlighted_share,
        syllabus.counts / max(len(syllabus.lessons), 1),
    ]
    return np.array(np.broadcast_arrays(*columns), np.float32).T
