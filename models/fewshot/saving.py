"""The default models' files: `model.json`, whose schema this is, and the arrays that it names."""

import json
from collections.abc import Mapping
from typing import Literal

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, ConfigDict

from whytag.models.arrays import Tensors
from whytag.models.artefact import Files, SharedResources
from whytag.models.embeddings.runtime import cpu_quota
from whytag.models.fewshot import migration
from whytag.models.fewshot.blocks import BLOCKS
from whytag.models.fewshot.calibration import INPUTS, Calibrator
from whytag.models.fewshot.config import FeatureSettings
from whytag.models.fewshot.copies import Copies, Redacted, Wording
from whytag.models.fewshot.features import Head
from whytag.models.fewshot.model import Cascade, FewShotModel
from whytag.models.fewshot.phrases import PhraseEmbedder
from whytag.models.fewshot.pooling import Directions
from whytag.models.fewshot.reasons import Highlighter, HighlightStyle
from whytag.models.fewshot.scoring import Scorer, Weights
from whytag.models.fewshot.terms import WordEmbedder
from whytag.models.fewshot.tier import PhraseWeights, Tier
from whytag.models.fewshot.vocabulary import Vocabulary
from whytag.models.fewshot.zones import ZoneRoles
from whytag.models.text.cues import lexicon
from whytag.models.text.zones import ZONES

TREE, ARRAYS = "model.json", "weights.safetensors"

# Each array's type, and the names of its axes. It is stored as "MODEL.NAME".
SHAPES: dict[str, tuple[str, tuple[str, ...]]] = {
    "whitening": ("float32", ("table's dimensions", "dimensions")),
    "zone_roles": ("int8", ("zones",)),
    "recurring_sentences": ("int64", ("sentences",)),
    "word_prototypes": ("float32", ("tags", "dimensions")),
    "names": ("int64", ("names",)),
    "name_strengths": ("float32", ("names",)),
    "feature_keys": ("int64", ("features",)),
    "feature_rarities": ("float32", ("features",)),
    "feature_weights": ("float32", ("features", "tags")),
    "vector_weights": ("float32", ("tags", "dimensions")),
    "bias": ("float32", ("tags",)),
    "calibrator": ("float32", ("tags", "inputs")),
    "competition": ("float32", ("tags",)),
    "templates": ("int64", ("lessons",)),
    "salient": ("int64", ("salient",)),
}
PHRASE_SHAPES: dict[str, tuple[str, tuple[str, ...]]] = {
    "phrase_centre": ("float32", ("encoder's dimensions",)),
    "phrase_prototypes": ("float32", ("tags", "encoder's dimensions")),
    "phrase_weights": ("float32", ("tags", "encoder's dimensions")),
}


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class SavedFeatureSettings(Schema):
    """The config's `FeatureSettings` explains these."""

    max_words: int
    subject_weight: float
    quote_limit: float
    saturation: float
    half_weight_rank: float
    stop_word_weight: float
    rarity_power: float
    stem_characters: int
    ngram_bits: int
    word_ceiling: float
    phrase_ceiling: float
    window_words: int
    phrase_words: int
    peak_share: float
    encoded_words: int


class SavedLesson(Schema):
    """For the rule for copies: digests of its words, its salient words and its sender."""

    wording: tuple[int, int, int]
    tags: list[str]
    not_tags: list[str]
    silent_tags: list[str]


class SavedModel(Schema):
    tags: list[str]
    settings: SavedFeatureSettings
    blocks: list[str]
    """The names of the sparse blocks that it uses."""
    unseen_rarity: float
    lessons: list[SavedLesson]
    """One for each of the `templates`."""
    highlight_words: float
    highlight_share: float
    highlighter: list[float]
    mistakes: float
    mended_share: float
    mended_evidence: float
    least_mended: float


class SavedModels(Schema):
    format: Literal[2]
    models: dict[Literal["fast", "accurate"], SavedModel]


def save(models: Mapping[str, FewShotModel]) -> Files:
    """Without the lessons, and so without precedents."""
    described = {name: _described(model) for name, model in models.items()}
    tensors = {
        f"{name}.{part}": np.ascontiguousarray(array)
        for name, model in models.items()
        for part, array in _arrays(model).items()
    }
    tree = SavedModels.model_validate({"format": 2, "models": described})
    return {TREE: tree.model_dump_json().encode(), ARRAYS: safetensors.numpy.save(tensors)}


def load(files: Files, resources: SharedResources) -> dict[str, FewShotModel]:
    """Raises ValueError or LookupError where the files do not fit the schema."""
    tree, tensors = json.loads(files[TREE]), safetensors.numpy.load(files[ARRAYS])
    if "format" not in tree:
        tree, tensors = migration.from_format_1(tree, tensors)
    models: dict[str, FewShotModel] = {}
    embedder = None
    for name, saved in SavedModels.model_validate(tree).models.items():
        shapes = SHAPES | PHRASE_SHAPES if name == "accurate" else SHAPES
        arrays = {part: np.array(tensors[f"{name}.{part}"], order="C") for part in shapes}
        _check(saved, arrays, resources)
        settings = FeatureSettings(**saved.settings.model_dump())
        embedder = embedder or WordEmbedder(resources.vectors, settings, arrays["whitening"])
        if embedder.whitening.shape != arrays["whitening"].shape:
            raise ValueError("its models differ in their dimensions")
        models[name] = _model(saved, settings, arrays, embedder, resources)
    return models


def _described(model: FewShotModel) -> SavedModel:
    [tier] = model.tiers
    style, scorer = model.highlighter.style, tier.scorer
    return SavedModel(
        tags=[*model.tags],
        settings=SavedFeatureSettings(**scorer.settings._asdict()),
        blocks=[block.name for block, used in zip(BLOCKS, scorer.head.used, strict=True) if used],
        unseen_rarity=scorer.vocabulary.unseen_rarity,
        lessons=[
            SavedLesson(
                wording=lesson.wording,
                tags=sorted(lesson.tags),
                not_tags=sorted(lesson.not_tags),
                silent_tags=sorted(lesson.silent_tags),
            )
            for lesson in tier.copies.redacted(model.tags)
        ],
        highlight_words=style.words,
        highlight_share=style.share,
        highlighter=model.highlighter.coefficients.tolist(),
        **model.cascade._asdict(),
    )


def _arrays(model: FewShotModel) -> Tensors:
    [tier] = model.tiers
    scorer = tier.scorer
    arrays: Tensors = {
        "whitening": model.word_embedder.whitening,
        "zone_roles": scorer.roles.roles,
        "recurring_sentences": scorer.roles.recurring,
        "word_prototypes": scorer.head.prototypes.vectors(),
        "names": scorer.head.names,
        "name_strengths": scorer.head.name_strengths,
        "feature_keys": scorer.vocabulary.keys,
        "feature_rarities": scorer.vocabulary.rarities,
        "feature_weights": scorer.weights.sparse,
        "vector_weights": scorer.weights.vectors,
        "bias": scorer.weights.bias,
        "calibrator": model.calibrator.coefficients,
        "competition": model.calibrator.competition,
        "templates": tier.copies.templates,
        "salient": tier.copies.salient,
    }
    if model.phrase_embedder and tier.phrases:
        arrays["phrase_centre"] = model.phrase_embedder.centre
        arrays["phrase_prototypes"] = tier.phrases.prototypes.vectors()
        arrays["phrase_weights"] = tier.phrases.weights
    return arrays


def _check(saved: SavedModel, arrays: Tensors, resources: SharedResources) -> None:
    """The compiled loops check no index, so every axis must have the size that they assume."""
    sizes = {
        "tags": len(saved.tags),
        "lessons": len(saved.lessons),
        "zones": len(ZONES),
        "inputs": len(INPUTS),
        "table's dimensions": resources.vectors.dimensions,
        "encoder's dimensions": resources.encoder.dimensions,
    }
    for part, array in arrays.items():
        dtype, axes = (SHAPES | PHRASE_SHAPES)[part]
        expected = [sizes.setdefault(*axis) for axis in zip(axes, array.shape, strict=True)]
        if array.dtype != dtype or [*array.shape] != expected:
            raise ValueError(f"{part} has the wrong type or shape")
    signals = 5 if "phrase_weights" in arrays else 3
    if len(saved.highlighter) != 3 + signals or not 0 < saved.settings.ngram_bits <= 32:
        raise ValueError("a setting is out of range")
    if not {*saved.blocks} <= {block.name for block in BLOCKS}:
        raise ValueError("a block is unknown")


def _model(
    saved: SavedModel,
    settings: FeatureSettings,
    arrays: Tensors,
    embedder: WordEmbedder,
    resources: SharedResources,
) -> FewShotModel:
    head = Head(
        prototypes=Directions.of(arrays["word_prototypes"]),
        factors=np.zeros(len(embedder.lexicon.table), np.float32),
        names=arrays["names"],
        name_strengths=arrays["name_strengths"],
        used=np.array([block.name in saved.blocks for block in BLOCKS]),
    )
    scorer = Scorer(
        settings,
        embedder.lexicon,
        ZoneRoles(arrays["zone_roles"], arrays["recurring_sentences"]),
        head,
        Vocabulary.of(arrays["feature_keys"], arrays["feature_rarities"], saved.unseen_rarity),
        Weights(arrays["feature_weights"], arrays["vector_weights"], arrays["bias"]),
        arrays["templates"],
        lexicon(),
    )
    lessons = [
        Redacted(Wording(*e.wording), *map(frozenset, (e.tags, e.not_tags, e.silent_tags)))
        for e in saved.lessons
    ]
    phrases = phrase_embedder = None
    if "phrase_weights" in arrays:
        phrases = PhraseWeights(
            Directions.of(arrays["phrase_prototypes"]), arrays["phrase_weights"]
        )
        phrase_embedder = PhraseEmbedder(resources.encoder, arrays["phrase_centre"], settings)
    copies = Copies(arrays["templates"], lessons, arrays["salient"])
    style = HighlightStyle(saved.highlight_words, saved.highlight_share)
    return FewShotModel(
        tags=tuple(saved.tags),
        tiers=(Tier(tuple(saved.tags), scorer, phrases, copies),),
        word_embedder=embedder,
        phrase_embedder=phrase_embedder,
        calibrator=Calibrator(arrays["calibrator"], arrays["competition"]),
        highlighter=Highlighter(style, np.array(saved.highlighter, np.float32)),
        cascade=Cascade(
            saved.mistakes, saved.mended_share, saved.mended_evidence, saved.least_mended
        ),
        threads=resources.threads or cpu_quota(),
    )
