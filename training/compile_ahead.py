"""Compile the loops that score and explain a text, while the encoder is still being exported.

    python -m whytag.training.compile_ahead

Machine code depends on types alone, so an empty model stands in for a real one. The loops of a fit
are left to the process that started this one, which gets to them before these are done.
"""

import numpy as np

from whytag.models.embeddings.word_vectors import WordVectors
from whytag.models.fewshot.blocks import BLOCKS
from whytag.models.fewshot.config import FeatureSettings
from whytag.models.fewshot.copies import Copies
from whytag.models.fewshot.explanation import Explanation, Verdict
from whytag.models.fewshot.features import Head
from whytag.models.fewshot.pooling import Directions
from whytag.models.fewshot.reasons import Highlighter, HighlightStyle
from whytag.models.fewshot.scoring import Scorer, Weights
from whytag.models.fewshot.terms import WordEmbedder
from whytag.models.fewshot.tier import Tier
from whytag.models.fewshot.vocabulary import Vocabulary
from whytag.models.fewshot.zones import ZoneRoles
from whytag.models.text.cues import lexicon
from whytag.models.text.document import Document


def compile_loops() -> None:
    vectors = WordVectors(["word"], np.ones((1, 1), np.int8), "made up")
    embedder = WordEmbedder(vectors, FeatureSettings(), np.ones((1, 1), np.float32))
    document, tier = Document("A word."), _empty_tier(embedder)
    embedder.mean(document)
    raw, _, scored = tier.score(document)
    explanation = Explanation(document, [Verdict(tier, raw, scored, None)], None)
    highlighter = Highlighter(HighlightStyle(), np.zeros(6, np.float32))
    explanation.reasons(tier.tags, raw[0], highlighter).evidence(0)


def _empty_tier(embedder: WordEmbedder) -> Tier:
    no_keys, no_values = np.zeros(0, np.int64), np.zeros(0, np.float32)
    zero = np.zeros((1, 1), np.float32)
    factors = np.zeros(len(embedder.lexicon.table), np.float32)
    scorer = Scorer(
        embedder.settings,
        embedder.lexicon,
        ZoneRoles.of(),
        Head(Directions.of(zero), factors, no_keys, no_values, np.zeros(len(BLOCKS), bool)),
        Vocabulary.of(no_keys, no_values, 0.0),
        Weights(zero, zero, zero[0]),
        no_keys,
        lexicon(),
    )
    return Tier(("tag",), scorer, None, Copies(no_keys, [], no_keys))


if __name__ == "__main__":
    compile_loops()
