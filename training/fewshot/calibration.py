"""A mailbox's calibrator, from how its lessons scored before they were learned."""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from whytag.models.arrays import Floats, unit
from whytag.models.fewshot.calibration import INPUTS, Calibrator
from whytag.models.fewshot.config import Config
from whytag.training.fewshot.dataset import TrainingSet
from whytag.training.fewshot.examples import Examples
from whytag.training.fewshot.solver import DENIED, Loss

CONSTANTS = Path(__file__).with_name("constants.json")
"""Written by `python -m benchmarks.calibrate`."""
RISING = np.isin(INPUTS, ["score", "saturated score", "lead", "lag", "brief score"])
"""The inputs whose coefficients are kept above 0, so that a higher score is never less likely."""
_PAIRS = [("highlighted", "brief lessons"), ("one tag", "highlighted"), ("one tag", "few lessons")]
"""Features whose product is a feature too."""


class Constants(NamedTuple):
    tags: dict[str, dict[str, float]]
    """For each feature of a tag, what it adds to the coefficient of each of the `INPUTS`."""
    words: list[float]
    """The coefficients of the `Highlighter`."""


class Record(NamedTuple):
    """How a fit went."""

    features: dict[str, Floats]
    """Each has a value for each tag. They say how its raw scores are to be read."""
    competition: Floats
    mistakes: float


@cache
def constants(model: str) -> Constants:
    return Constants(**json.loads(CONSTANTS.read_bytes())[model])


def record_of(
    data: TrainingSet,
    examples: Examples,
    loss: Loss,
    dense: Floats,
    prequential: Floats,
    config: Config,
) -> Record:
    """`dense` has each example's vectors.

    Each mean starts from a mild prior. Every feature is bounded, so that no mailbox lies far from
    those that the constants were fitted on.
    """
    latest = np.flatnonzero(data.is_mail)[-config.latest_lessons :]
    rows, mails = examples.of_lessons[latest], [data.features[at] for at in latest.tolist()]
    scores, given, weights = prequential[rows], data.given[latest], loss.weights[rows]
    weights = weights / weights.mean() if len(rows) else weights
    tags_per_lesson = given.sum(axis=1)
    is_tagged = tags_per_lesson > 0
    best_own, best_other = (scores.max(axis=1, where=at, initial=-np.inf) for at in (given, ~given))
    is_wrong = is_tagged & (best_own <= best_other)
    own_weight = weights @ given
    # Mail that has a tag's highlighted name scores near 1, where other mail of it scores near 0.2.
    named = [max(each.names.values(), default=0) if each.highlights else 0 for each in mails]
    expected = 0.2 + 0.8 * (np.array(named) @ given) / given.sum(axis=0).clip(min=1)
    own_scores = (weights @ (scores.clip(max=1) * given) + 3 * expected) / (own_weight + 3)
    own_scores = own_scores.clip(0, config.most_own_score)
    is_denied = data.says[latest] <= DENIED
    held_against = is_denied * np.minimum(loss.group_limits / loss.group_sizes[rows, None], 1)
    intrusions = weights @ (scores.clip(0, 1) ** 2 * held_against) / (own_weight + 2)
    shares = (own_weight + 0.5) / (len(rows) + 1)
    is_dated = data.is_dated[latest] @ given.astype(np.float32) / given.sum(axis=0).clip(min=1)
    tags = max(len(data.tags), 1)
    with_headers = sum(len(each.headers) > 1 for each in mails)
    brevity = float(np.mean([20 / (20 + each.words) for each in mails] or [0.5]))
    features: dict[str, Any] = {
        "constant": 1.0,
        "own score": own_scores,
        "others' score": np.sqrt(intrusions).clip(max=1),
        "no lessons": data.counts == 0,
        "few lessons": 1 / (data.counts + 1),
        "some lessons": data.counts / (data.counts + 6),
        "many lessons": data.counts / (data.counts + 50),
        "log share if dated": np.log(shares.clip(min=0.01)) / 4 * is_dated,
        "mistakes": (is_wrong.sum() + 2) / (len(rows) + 5),
        "highlighted": data.highlighted_share,
        "one tag": tags == 1,
        "many tags": (tags - 1) / (tags + 5),
        "several tags a lesson": (tags_per_lesson > 1).sum() / (len(rows) + 2),
        "no tag": (~is_tagged).sum() / (len(rows) + 2),
        "brief lessons": brevity,
        "headers": with_headers / (len(mails) + 2),
    }
    features |= {f"{one} × {other}": features[one] * features[other] for one, other in _PAIRS}
    each_tag = np.ones(len(data.tags), np.float32)
    by_tag = {name: np.asarray(value * each_tag, np.float32) for name, value in features.items()}
    # A tag competes as far as it is like another, and the others' lessons were held against it.
    # So a message about two unlike things gets both tags, and a new tag is given beside an old one.
    likeness = np.minimum(
        _nearest_cosines(data, dense[examples.of_lessons]) / config.rival_cosine, 1
    )
    held_share = (held_against.sum(axis=0) + 1) / (is_denied.sum(axis=0) + 1)
    competition = np.asarray(likeness * np.minimum(2 * held_share, 1), np.float32)
    return Record(by_tag, competition, float(is_wrong.sum()))


def calibrator_of(record: Record, coefficients: dict[str, dict[str, float]]) -> Calibrator:
    features = np.stack([record.features[name] for name in coefficients], axis=1)
    matrix = [[row[name] for name in INPUTS] for row in coefficients.values()]
    return Calibrator(coefficients_of(features @ np.array(matrix)), record.competition)


def coefficients_of(sums: Floats) -> Floats:
    """[tags, inputs], from what each tag's features add up to."""
    return np.where(RISING, np.logaddexp(0, sums), sums).astype(np.float32)


def _nearest_cosines(data: TrainingSet, dense: Floats) -> Floats:
    """[tags]: between the mean of each one's lessons and that of the nearest other tag."""
    centres = unit(data.given.T.astype(np.float32) @ dense)
    cosines = centres @ centres.T - np.eye(len(centres), dtype=np.float32)
    return np.asarray(cosines.max(axis=1, initial=0), np.float32)
