"""Compile most of the default models' loops, while the encoder is still being exported.

    python -m whytag.training.compile_ahead

Machine code depends on types alone, so an empty model stands in for a real one. The process that
started this one joins in later with `Learner.warm_up`, and neither compiles what the other has.
"""

import numpy as np

from whytag.models.evidence import find_evidence
from whytag.models.fewshot.blocks import BLOCKS
from whytag.models.fewshot.calibration import INPUTS, Calibrator, doubts, probabilities
from whytag.models.fewshot.config import FeatureSettings
from whytag.models.fewshot.contributions import NO_TAG, contributions
from whytag.models.fewshot.copies import Copies
from whytag.models.fewshot.features import Head
from whytag.models.fewshot.pooling import Directions
from whytag.models.fewshot.reasons import Highlighter, HighlightStyle
from whytag.models.fewshot.scoring import Scorer, Weights, features_of
from whytag.models.fewshot.terms import Lexicon
from whytag.models.fewshot.tier import Tier
from whytag.models.fewshot.vocabulary import Vocabulary
from whytag.models.fewshot.zones import ZoneRoles
from whytag.models.text.cues import lexicon
from whytag.models.text.document import Document
from whytag.training.fewshot.solver import Loss, Rows, solve


def compile_loops() -> None:
    tier = _empty_tier()
    raw, notes, scored = tier.score(Document(""))
    words, sentences, attention, signals, *_ = contributions(scored, tier.held, NO_TAG)
    # The other process comes to these last, so they are taken from the end.
    doubts(raw, raw[0])
    features_of(scored)
    find_evidence(words, sentences, attention)
    Highlighter(HighlightStyle(), np.zeros(6, np.float32)).probabilities(signals, 0.0)
    probabilities(Calibrator(np.zeros((1, len(INPUTS)), np.float32), raw[0]), raw, notes)
    rows = Rows(np.zeros(2, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32), 0, raw)
    ones = np.ones(1, np.float32)
    solve(rows, Loss(raw.astype(np.int8), raw, ones, ones, ones, ones, ones, 0.0))


def _empty_tier() -> Tier:
    """It knows no word, not even the stand-ins, and so can score only an empty text."""
    no_keys, no_values = np.zeros(0, np.int64), np.zeros(0, np.float32)
    zero = np.zeros((1, 1), np.float32)
    scorer = Scorer(
        FeatureSettings(),
        Lexicon(np.zeros((1, 3), np.int64), zero.astype(np.int8), no_values, no_values, no_keys),
        ZoneRoles.of(),
        Head(Directions.of(zero), no_values, no_keys, no_values, np.zeros(len(BLOCKS), bool)),
        Vocabulary.of(no_keys, no_values, 0.0),
        Weights(zero, zero, zero[0]),
        no_keys,
        lexicon(),
    )
    return Tier(("tag",), scorer, None, Copies(no_keys, [], no_keys))


if __name__ == "__main__":
    compile_loops()
