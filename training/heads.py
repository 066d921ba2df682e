"""What `fast` and `accurate` both make of their examples' vectors, besides the ridge."""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, unit
from models.calibration import Calibration
from models.focus import Focus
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


def fit_calibration(
    model: str, syllabus: Syllabus, examples: Examples, lengths: Floats
) -> Calibration:
    traits = _traits(syllabus, examples, lengths)
    return Calibration(traits, lengths, constants(model, "tags"), constants(model, "bounds"))


def fit_focus(syllabus: Syllabus, reasons: Floats) -> Focus:
    """`reasons` is the mean vector of each tag's highlights."""
    strengths = _BIAS * np.maximum(syllabus.highlighted_share, _LEAST_BIAS_SHARE)
    prototypes = np.multiply(strengths[:, None], unit(reasons), dtype=np.float32)
    return Focus(prototypes, syllabus.zone_limits)


def no_bias(syllabus: Syllabus) -> Focus:
    """Where nothing at all is highlighted, a bias would only amplify chance."""
    return Focus(np.zeros((0, 0), np.float32), syllabus.zone_limits)


def _traits(syllabus: Syllabus, examples: Examples, lengths: Floats) -> Floats:
    """[tags, traits]: what decides where a tag's raw scores lie."""
    centres = syllabus.given.T @ examples.lessons / syllabus.counts[:, None]
    directions = unit(centres)
    overlaps = directions @ directions.T - 2 * np.eye(len(centres), dtype=np.float32)
    brevity = np.array([30 / (30 + len(note.text.keys)) for note in syllabus.notes], np.float32)
    lessons = max(len(syllabus.lessons), 1)
    traits = {
        "constant": 1,
        "length of its weights": np.log(np.maximum(lengths, 0.3)),
        "scarcity of lessons": syllabus.counts**-0.5,
        "likeness of its lessons": np.linalg.norm(centres, axis=1),
        "likeness to the nearest tag": overlaps.max(axis=1, initial=0),
        "likeness to generic mail": np.sqrt(np.mean((examples.generic @ directions.T) ** 2, 0)),
        "brevity of its lessons": brevity @ syllabus.given / syllabus.counts,
        "share highlighted": syllabus.highlighted_share,
        "share of the mailbox": syllabus.counts / lessons,
        "trust in the others' lessons": syllabus.trust.sum(axis=0) / lessons,
        "lessons with no tag or several": (syllabus.given.sum(axis=1) != 1).sum() / (lessons + 5),
    }
    return np.array(np.broadcast_arrays(*traits.values()), np.float32).T
