"""From scores to the tags that a mailbox gives, under its settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from whytag.models.arrays import Flags, Floats
from whytag.models.protocol import TagId
from whytag.types import DEFAULT_THRESHOLD

Thresholds = dict[TagId, float]


@dataclass(frozen=True)
class Policy:
    """The settings that turn scores into tags."""

    thresholds: Mapping[TagId, float] = field(default_factory=dict)
    """Of the tags that have one of their own; 1 switches a tag off. `precision` leaves these be."""
    exclusive: bool = False
    precision: float | None = None
    least_score: float = 0
    """Below it `precision` gives no tag, whatever the lessons show, since strays score so high."""


class Scores(NamedTuple):
    """What a model makes of some messages."""

    tags: Sequence[TagId]
    values: Floats
    """[messages, tags]"""
    peaks: Floats | None = None
    """[messages]: each one's highest score, where the model answers with its best tag alone.

    That tag may have been deleted since, and then it is not among `tags`.
    """


def propose(scores: Scores, policy: Policy) -> Flags:
    """[messages, tags]: the tags that would be given if `precision` held nothing back."""
    values, own = scores.values, policy.thresholds
    given: Flags
    if scores.peaks is None:
        given = values >= _row(scores.tags, own, DEFAULT_THRESHOLD)
    else:
        thresholds = _row(scores.tags, own, np.nan)
        given = values >= np.where(np.isnan(thresholds), scores.peaks[:, None], thresholds)
        given &= _best(values)
    if policy.exclusive:
        given &= _best(np.where(given, values, -1))
    return given


def are_sure(scores: Scores, policy: Policy, measured: Thresholds) -> Flags:
    """[messages, tags]: where a score is high enough to keep the policy's precision.

    `measured` has the score from which each tag keeps it. A tag that is missing there never does.
    """
    thresholds = measured | dict.fromkeys(policy.thresholds, 0.0)
    return scores.values >= np.array([thresholds.get(t, np.inf) for t in scores.tags], np.float32)


def _row(tags: Sequence[TagId], own: Mapping[TagId, float], usual: float) -> Floats | float:
    if not own:
        return usual
    thresholds = [own.get(tag, usual) for tag in tags]
    return np.array([np.inf if each == 1 else each for each in thresholds], np.float32)


def _best(values: Floats) -> Flags:
    """One flag in each row. Of equal scores, the first wins."""
    flags = np.zeros(values.shape, bool)
    if values.size:
        flags[np.arange(len(values)), values.argmax(axis=1)] = True
    return flags
