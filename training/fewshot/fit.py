"""Fit one tier of `fast` or `accurate` to some lessons."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from whytag.models.arrays import Floats, Ints, Tensors
from whytag.models.fewshot import tier
from whytag.models.fewshot.blocks import BLOCKS, FIRST_HEADER, NAMES, NGRAMS
from whytag.models.fewshot.config import Config
from whytag.models.fewshot.copies import Copies
from whytag.models.fewshot.features import Head
from whytag.models.fewshot.pooling import Directions, plain_mean
from whytag.models.fewshot.scoring import Scorer, Weights
from whytag.models.fewshot.terms import WordEmbedder
from whytag.models.fewshot.tier import PhraseWeights, Tier, pool_phrases
from whytag.models.fewshot.vocabulary import UNSEEN
from whytag.models.text.cues import lexicon
from whytag.training.fewshot.calibration import Record, record_of
from whytag.training.fewshot.dataset import TrainingSet
from whytag.training.fewshot.examples import NONE, Example, Examples
from whytag.training.fewshot.features import LessonFeatures
from whytag.training.fewshot.head import fit_prototypes
from whytag.training.fewshot.loss import make_loss, newest_recency, recency
from whytag.training.fewshot.matrix import matrix_of
from whytag.training.fewshot.solver import GIVEN, Loss, Rows, Solution, solve
from whytag.training.fewshot.vocabulary import SparseRows, sparse_rows
from whytag.training.lesson import Lesson


class Recipe(NamedTuple):
    """What a fit needs besides the lessons."""

    config: Config
    shares: Mapping[str, float]
    embedder: WordEmbedder
    generic: Sequence[Example]
    """Mail that deserves nobody's tag."""
    phrase_dimensions: int
    """0 for `fast`."""


Offsets = Callable[[Examples, Loss], Floats]
"""Gives [examples, tags]: what an earlier tier scores already."""


def fit_tier(
    data: TrainingSet,
    encodings: Mapping[Lesson, Tensors],
    recipe: Recipe,
    offsets: Offsets | None = None,
) -> tuple[Tier, Record]:
    config, settings = recipe.config, recipe.config.features
    if not data.marked:
        settings = settings._replace(encoded_words=config.opening_words)
    roles = data.zone_roles(config)
    examples = Examples(data, roles, recipe.generic, encodings)
    head = _head(data, examples, recipe)
    entries, starts, vectors = matrix_of(examples.rows, head, settings)
    is_mail = np.zeros(len(examples), bool)
    is_mail[examples.of_lessons] = data.is_mail
    found = sparse_rows(entries, starts, is_mail, len(data.tags), config)
    block_scales = np.sqrt([recipe.shares.get(block.name, 0) for block in BLOCKS], dtype=np.float32)
    entry_scales = block_scales.take(found.blocks)
    values = found.values * entry_scales
    if data.marked:
        values *= _header_factors(data, examples, found, config)

    phrase_prototypes, phrases = _phrases(data, examples, recipe)
    recencies, newest = _recencies(data, examples, config)
    blocks = {"vectors": vectors, "phrases": phrases, "recency": recencies}
    shares = [recipe.shares.get(name, 0) for name in blocks]
    dense_scales = np.sqrt(shares, dtype=np.float32).repeat([x.shape[1] for x in blocks.values()])
    dense = np.hstack([*blocks.values()]) * dense_scales

    loss = make_loss(data, examples, config)
    if offsets:
        loss = loss._replace(offsets=offsets(examples, loss))
    rows = Rows(found.starts, found.columns, values, len(found.vocabulary.keys), dense)
    solution = solve(rows, loss)

    # The shares move into the weights, so that new mail's blocks need no scaling.
    column_scales, weights = block_scales[found.column_blocks], solution.dense * dense_scales
    words = recipe.embedder.dimensions
    copies = copies_of(data.every)
    scorer = Scorer(
        settings,
        recipe.embedder.lexicon,
        roles,
        head,
        found.vocabulary,
        Weights(
            np.multiply(solution.sparse, column_scales[:, None], out=solution.sparse),
            weights[:, :words].copy(),
            weights[:, -1] * newest,
        ),
        copies.templates,
        lexicon(),
    )
    phrase_weights = PhraseWeights(phrase_prototypes, weights[:, words:-1].copy())
    scaled = rows._replace(values=values * entry_scales, dense=dense * dense_scales)
    fitted = Tier(
        tags=data.tags,
        scorer=scorer,
        phrases=phrase_weights if recipe.phrase_dimensions else None,
        copies=copies,
        examples=_precedents(data, examples, scaled, solution, loss),
        taught=frozenset(lesson for lesson, _ in data.every),
        names=[lesson for lesson in data.lessons if lesson.described],
    )
    return fitted, record_of(data, examples, loss, dense, solution.prequential, config)


def copies_of(lessons: Sequence[tuple[Lesson, LessonFeatures]]) -> Copies:
    mails = [(lesson, features) for lesson, features in lessons if not lesson.described]
    templates = np.array([features.template for _, features in mails], np.int64)
    order = templates.argsort(kind="stable")
    originals = [mails[at][0] for at in order.tolist()]
    return Copies(templates[order], originals, _sorted(_salient(mails)))


def _salient(mails: Sequence[tuple[Lesson, LessonFeatures]]) -> set[int]:
    """Highlighted names and numbers, unless lessons that are otherwise alike differ in them."""
    by_kind: dict[object, set[frozenset[int]]] = {}
    for lesson, features in mails:
        if features.highlights:
            keys = frozenset(key for _, key, _ in features.salient)
            by_kind.setdefault((features.template, lesson.tags), set()).add(keys)
    return {key for kind in by_kind.values() for key in frozenset.intersection(*kind)}


def _sorted(keys: Iterable[int]) -> Ints:
    return np.array(sorted(keys), np.int64)


def _head(data: TrainingSet, examples: Examples, recipe: Recipe) -> Head:
    means = np.array([row.mean for row in examples.rows])
    names: dict[int, float] = {}
    for features in data.features:
        for key, strength in features.names.items() if features.highlights else ():
            names[key] = max(strength, names.get(key, 0.0))
    used = np.array([recipe.shares.get(block.name, 0) > 0 for block in BLOCKS])
    used[NAMES] &= bool(names)
    foreign = sum(features.is_foreign for features in data.features)
    used[NGRAMS] &= foreign >= recipe.config.foreign_share * max(data.is_mail.sum(), 1)
    headers = np.concatenate([row.headers for row in examples.rows])
    used[FIRST_HEADER:] &= np.bincount(headers[:, 0], minlength=len(BLOCKS))[FIRST_HEADER:] > 0
    return Head(
        prototypes=fit_prototypes(data, examples, means, recipe.config.word_alpha),
        factors=np.zeros(len(recipe.embedder.lexicon.table), np.float32),
        names=_sorted(names),
        name_strengths=np.array([names[key] for key in sorted(names)], np.float32),
        used=used,
    )


def _header_factors(
    data: TrainingSet, examples: Examples, found: SparseRows, config: Config
) -> Floats:
    """For each sparse entry."""
    factors = np.ones(len(examples), np.float32)
    is_marked = np.array([bool(features.highlights) for features in data.features], bool)
    factors[examples.of_lessons[is_marked]] = config.headers_despite_highlight
    return np.where(found.blocks >= FIRST_HEADER, factors.repeat(np.diff(found.starts)), 1)


def _phrases(data: TrainingSet, examples: Examples, recipe: Recipe) -> tuple[Directions, Floats]:
    """The prototypes, and each example's vector: zeros where the encoder has not read it."""
    settings = recipe.config.features
    vectors = np.zeros((len(examples), recipe.phrase_dimensions), np.float32)
    if not recipe.phrase_dimensions:
        return Directions.of(vectors[:0]), vectors
    encoded = [(at, row.phrases) for at, row in enumerate(examples.rows) if row.phrases]
    for at, tokens in encoded:
        vectors[at] = plain_mean(tokens, settings.quote_limit)
    prototypes = fit_prototypes(data, examples, vectors, recipe.config.phrase_alpha)
    for at, tokens in encoded:
        vectors[at] = pool_phrases(tokens, prototypes, settings).vector
    return prototypes, vectors


def _recencies(data: TrainingSet, examples: Examples, config: Config) -> tuple[Floats, float]:
    """[examples, 1]: how much newer each is than the mean; and the same for new mail.

    New mail counts as written at the newest lesson's time, so a model never changes by itself.
    """
    column = np.zeros((len(examples), 1), np.float32)
    if not len(dated := recency(data, config)):
        return column, 0.0
    column[examples.of_lessons[data.is_dated], 0] = dated - dated.mean()
    return column, newest_recency(data, config) - float(dated.mean())


def _precedents(
    data: TrainingSet, examples: Examples, rows: Rows, solution: Solution, loss: Loss
) -> tier.Examples:
    """Of the examples, those that added to a tag of their own."""
    duals = np.where(loss.says == GIVEN, solution.duals, 0)
    kept = np.flatnonzero(duals.any(axis=1) & (examples.lessons != NONE))
    is_known = rows.columns != UNSEEN
    matrix = sparse.csr_array(
        (rows.values * is_known, rows.columns * is_known, rows.starts.astype(np.int32)),
        (len(examples), max(rows.width, 1)),
    )
    lessons = [data.lessons[at] for at in examples.lessons[kept].tolist()]
    return tier.Examples(
        [None if lesson.described else lesson for lesson in lessons],
        matrix[kept],
        rows.dense[kept, :-1],
        sparse.csc_array(duals[kept]),
    )
