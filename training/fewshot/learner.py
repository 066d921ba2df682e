"""From a mailbox's lessons to its `fast` and `accurate` models, which depend on nothing else."""

import hashlib
import heapq
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np

from whytag.models.arrays import Floats, Tensors
from whytag.models.embeddings.transformer import Run, Transformer, remembering, run_directly
from whytag.models.embeddings.word_vectors import WordVectors
from whytag.models.fewshot.config import Config
from whytag.models.fewshot.model import Cascade, FewShotModel
from whytag.models.fewshot.phrases import PhraseEmbedder
from whytag.models.fewshot.reasons import Highlighter
from whytag.models.fewshot.scoring import NOTE_COUNT
from whytag.models.fewshot.terms import WordEmbedder, whitening_of
from whytag.models.fewshot.zones import ZoneRoles
from whytag.models.protocol import TagId
from whytag.models.text import sentences
from whytag.models.text.document import Document
from whytag.models.text.zones import OWN
from whytag.training.encoder.disk_cache import disk_cache
from whytag.training.fewshot import update
from whytag.training.fewshot.calibration import Record, calibrator_of, constants
from whytag.training.fewshot.dataset import TrainingSet
from whytag.training.fewshot.examples import Example
from whytag.training.fewshot.features import LessonFeatures, encode, phrases_of
from whytag.training.fewshot.fit import Offsets, Recipe, fit_tier
from whytag.training.generic import foreign_documents, generic_documents
from whytag.training.lesson import Lesson, Rationale, digest_of

FORMAT = 7
"""Raise it whenever `encode` would give something else: stored encodings are keyed by it."""

EncodingOf = Callable[[Lesson], Tensors]
_DEFAULT = Config()


class Fit(NamedTuple):
    model: FewShotModel
    record: Record


class Learner:
    def __init__(
        self,
        encoder: Transformer,
        vectors: WordVectors,
        config: Config = _DEFAULT,
        threads: int = 1,
    ) -> None:
        self.encoder, self.config, self._threads = encoder, config, threads
        self.word_embedder = WordEmbedder(vectors, config.features, whitening_of(vectors, config))
        self._features: WeakKeyDictionary[Lesson, LessonFeatures] = WeakKeyDictionary()
        documents = *generic_documents(), *foreign_documents()
        generic = [Lesson(document, frozenset()) for document in documents]
        settings = config.features
        phrasing = settings.window_words, settings.phrase_words, settings.subject_weight
        limits = settings.encoded_words, config.opening_words, config.centring
        recipe = FORMAT, sentences.VERSION, encoder.fingerprint, phrasing, limits
        described = repr([recipe, *map(digest_of, generic)])
        self._recipe = hashlib.sha256(described.encode()).hexdigest()[:16]
        kept = disk_cache(encoder, f"generic-{self._recipe}", lambda: self._encode_generic(generic))
        self.phrase_embedder = PhraseEmbedder(encoder, kept.pop("centre"), settings)
        encodings: list[Tensors] = [{} for _ in generic]
        for name, values in kept.items():
            at, part = name.split()
            encodings[int(at)][part] = values
        roles = ZoneRoles.of()
        self._generic = [
            Example(*self._features_of(lesson).whole(roles), phrases_of(encoding).tokens(roles))
            for lesson, encoding in zip(generic, encodings, strict=True)
        ]

    def fast(self, lessons: Sequence[Lesson], earlier: FewShotModel | None = None) -> FewShotModel:
        """Given an `earlier` model of a large mailbox, the new one may be provisional."""
        return self._updated(lessons, None, earlier) or self.fit(lessons, None).model

    def accurate(
        self,
        lessons: Sequence[Lesson],
        encoding_of: EncodingOf,
        earlier: FewShotModel | None = None,
    ) -> FewShotModel:
        """It asks for the encodings of `to_encode`."""
        encodings = {lesson: encoding_of(lesson) for lesson in self.to_encode(lessons)}
        return self._updated(lessons, encodings, earlier) or self.fit(lessons, encodings).model

    def fit(self, lessons: Sequence[Lesson], encodings: Mapping[Lesson, Tensors] | None) -> Fit:
        """With encodings, of some lessons or all, it is `accurate`."""
        return self._fit(TrainingSet(lessons, self._features_of), encodings)

    def to_encode(self, lessons: Sequence[Lesson]) -> list[Lesson]:
        """Those that the encoder reads, the most useful first.

        They are the tags' names, then corrections, highlighted lessons and those of small tags,
        and then the newest.
        """
        counts = Counter(tag for lesson in lessons for tag in lesson.tags)
        small = {tag for tag, count in counts.items() if count <= self.config.small_tag_lessons}

        def usefulness(lesson: Lesson) -> tuple[object, ...]:
            is_pointed = bool(lesson.rationales or lesson.not_tags or lesson.tags & small)
            return lesson.described, is_pointed, self._features_of(lesson).identity

        names = sum(lesson.described for lesson in lessons)
        return heapq.nlargest(names + self.config.encoded_lessons, lessons, key=usefulness)

    def embeddings(self, lessons: Sequence[Lesson]) -> Floats:
        means = [self._features_of(lesson).mean for lesson in lessons]
        return np.array(means, np.float32).reshape(-1, self.word_embedder.dimensions)

    def encoding_key(self, lesson: Lesson) -> str:
        return hashlib.sha256(self._recipe.encode() + digest_of(lesson)).hexdigest()[:32]

    def encode(self, lesson: Lesson, run: Run) -> Tensors:
        return self.encode_all([lesson], run)[0]

    def encode_all(self, lessons: Sequence[Lesson], run: Run) -> list[Tensors]:
        """They share the transformer's batches. Give it one of `in_parts` at a time."""
        return encode(lessons, self.phrase_embedder, self.config, run)

    def scores(
        self, accurate: FewShotModel, lessons: Sequence[Lesson], encoding_of: EncodingOf
    ) -> Floats:
        """[lessons, tags], for evaluation. It reads their encodings, and runs no transformer."""
        raw = np.zeros((len(lessons), len(accurate.tags)), np.float32)
        notes = np.zeros((len(lessons), NOTE_COUNT), np.float32)
        for row, lesson in enumerate(lessons):
            raw[row], notes[row], _ = accurate.judge(
                lesson.document, phrases_of(encoding_of(lesson))
            )
        return accurate.calibrated([lesson.document for lesson in lessons], raw, notes)

    def warm_up(self) -> None:
        """Have every loop compiled, or loaded from numba's cache, before a request needs it."""
        text = "Zyxcorp has paid.\n\nThe rest of it is due in May.\n> Has PROJ-1 paid?"
        lessons = [
            Lesson(Document(f"{text} {ending}"), frozenset(tag), rationales=(Rationale(tag, 0, 7),))
            for tag, ending in zip("ab", ("One two three four.", "Five six seven."), strict=True)
        ]
        document = lessons[0].document
        encodings = dict(zip(lessons, self.encode_all(lessons, run_directly), strict=True))
        models = self.fast(lessons), self.accurate(lessons, encodings.__getitem__)
        for model in models:
            [prediction] = model.predict([document], run_directly, True)
            assert prediction.reasons and prediction.precedents
            prediction.reasons.evidence(0)
            prediction.precedents(0)
            model.defers(prediction.scores[None], prediction.scores, None)

    def _fit(
        self,
        data: TrainingSet,
        encodings: Mapping[Lesson, Tensors] | None,
        offsets: Offsets | None = None,
    ) -> Fit:
        config, is_fast = self.config, encodings is None
        shares = config.fast if is_fast else _accurate_shares(data, config)
        dimensions = 0 if is_fast else self.encoder.dimensions
        recipe = Recipe(config, shares, self.word_embedder, self._generic, dimensions)
        tier, record = fit_tier(data, encodings or {}, recipe, offsets)
        fitted = constants("fast" if is_fast else "accurate")
        model = FewShotModel(
            tags=data.tags,
            tiers=(tier,),
            word_embedder=self.word_embedder,
            phrase_embedder=None if is_fast else self.phrase_embedder,
            calibrator=calibrator_of(record, fitted.tags),
            highlighter=Highlighter(data.highlight_style(), np.array(fitted.words, np.float32)),
            cascade=Cascade(
                record.mistakes, config.mended_share, config.mended_evidence, config.least_mended
            ),
            threads=self._threads,
        )
        return Fit(model, record)

    def _updated(
        self,
        lessons: Sequence[Lesson],
        encodings: Mapping[Lesson, Tensors] | None,
        earlier: FewShotModel | None,
    ) -> FewShotModel | None:
        """The earlier model with a second tier; None where the lessons should be fitted afresh."""
        if earlier is None or len(lessons) <= self.config.exact_lessons:
            return None
        first = earlier.settled or earlier
        [tier] = first.tiers
        taught, now = cast(frozenset[Lesson], tier.taught), frozenset(lessons)
        new = now - taught
        gone = taught - now if len(now) - len(new) < len(taught) else frozenset()
        if not new and not gone:
            return first
        if len(new) + len(gone) > self.config.tier_lessons:
            return None
        earlier_mail = cast(Sequence[Lesson], [*encodings] if encodings else tier.copies.lessons)
        names = cast(Sequence[Lesson], tier.names)
        anchors = {*update.spread(earlier_mail, self.config.anchor_lessons), *names} - gone
        data = TrainingSet([*new | anchors], self._features_of)

        def score(lesson: Lesson) -> Floats:
            encoding = (encodings or {}).get(lesson)
            judged = first.judge(lesson.document, phrases_of(encoding) if encoding else None)
            return judged.raw.ravel()

        second = self._fit(data, encodings, update.offsets_of(tier, data, new, score)).model
        return update.with_second_tier(first, second, data, new, gone)

    def _features_of(self, lesson: Lesson) -> LessonFeatures:
        features = self._features.get(lesson)
        if features is None:
            features = self._features[lesson] = LessonFeatures(lesson, self.word_embedder)
        return features

    def _encode_generic(self, generic: list[Lesson]) -> Tensors:
        settings, documents = self.config.features, generic_documents()
        plain = PhraseEmbedder(
            self.encoder, np.zeros(self.encoder.dimensions, np.float32), settings
        )
        plans = [
            plain.windows(d, d.word_zones, [OWN], settings.encoded_words)[0] for d in documents
        ]
        run = remembering()  # The centre and the encodings are made of the same windows.
        encoded = plain.encode(documents, plans, run)
        words = np.concatenate([window.vectors for windows in encoded for window in windows])
        kept: Tensors = {"centre": self.config.centring * words.mean(axis=0)}
        centred = PhraseEmbedder(self.encoder, kept["centre"], settings)
        for at, encoding in enumerate(encode(generic, centred, self.config, run)):
            kept |= {f"{at} {name}": part for name, part in encoding.items()}
        return kept


def _accurate_shares(data: TrainingSet, config: Config) -> dict[str, float]:
    lessons_a_tag = data.counts.sum() / max(len(data.tags), 1)
    likeness = float(np.interp(lessons_a_tag, config.lessons_a_tag, config.likeness_to_fast))
    return {
        block: (1 - likeness) * share + likeness * config.fast.get(block, 0)
        for block, share in config.accurate.items()
    }


def describe(tag_id: TagId, name: str, description: str | None) -> Lesson:
    """The lesson that a tag's name and description amount to."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|[./_-]", " ", name)
    text = f"{words}: {description}" if description else words
    return Lesson(Document(" ".join(text.split())), frozenset([tag_id]), described=True)
