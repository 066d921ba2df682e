"""How well a model does for a tag."""

from typing import NamedTuple


class Estimate(NamedTuple):
    precision: float
    recall: float
    f1: float
