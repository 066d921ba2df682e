"""`fast` and `accurate` in process, taught as the service teaches them, on cached encodings."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.cache import CachedRun
from benchmarks.data import ENCODER, Row, to_document, to_lesson, to_reply
from whytag.models.arrays import Floats, Tensors
from whytag.models.fewshot.config import Config
from whytag.models.fewshot.model import FewShotModel
from whytag.models.protocol import Prediction
from whytag.models.text.document import Document
from whytag.training.encoder.transformer import open_encoder
from whytag.training.encoder.word_vectors import open_vectors
from whytag.training.fewshot.features import encode, phrases_of
from whytag.training.fewshot.learner import Fit, Learner, describe
from whytag.training.lesson import Lesson

MODELS = ("fast", "accurate", "auto")
_DEFAULT = Config()
_encodings: dict[object, Tensors] = {}
"""Episodes, and settings that are compared, meet the same mail again and again."""


@cache
def _resources(name: str):
    encoder = open_encoder(name, threads=1)
    return encoder, open_vectors(encoder)


class Defaults:
    def __init__(self, config: Config = _DEFAULT, encoder: str = ENCODER) -> None:
        self.learner, self.run = Learner(*_resources(encoder), config), CachedRun()
        self._encoding_settings = self.learner.encoding_key(describe("", "", None))

    def lessons(self, rows: Sequence[Row]) -> list[Lesson]:
        """A row is a lesson, or a tag's `name` and `description`. Every tag's name is added."""
        named = {row["name"] for row in rows if "name" in row}
        names = sorted({tag for row in rows for tag in row.get("tags", ())} - named)
        return [*map(_lesson, [*rows, *({"name": name} for name in names)])]

    def encode(self, lesson: Lesson) -> Tensors:
        spans = frozenset((start, end) for _, start, end in lesson.rationales)
        key = self._encoding_settings, lesson.document, spans
        if key not in _encodings:
            _encodings[key] = self.learner.encode(lesson, self.run)
        return _encodings[key]

    def fit(self, rows: Sequence[Row], model: str) -> Fit:
        lessons = self.lessons(rows)
        if model == "fast":
            return self.learner.fit(lessons, None)
        encoded = self.learner.to_encode(lessons)
        return self.learner.fit(lessons, {lesson: self.encode(lesson) for lesson in encoded})

    def raw_scores(self, model: FewShotModel, documents: list[Document]) -> tuple[Floats, Floats]:
        if model.phrase_embedder is None:
            return model.raw_scores(documents)
        judged = [model.judge(each, phrases_of(self._read(model, each))) for each in documents]
        return np.vstack([each.raw for each in judged]), np.vstack([each.notes for each in judged])

    def replies(
        self,
        rows: Sequence[Row],
        asked: Sequence[Row],
        models: Sequence[str] = MODELS,
        explain: bool = False,
    ) -> dict[str, list[Row]]:
        """For `auto`, name the other two as well."""
        documents = [*map(to_document, asked)]
        fitted = {name: self.fit(rows, name).model for name in models if name != "auto"}
        predictions = {name: self._predict(fitted[name], documents, explain) for name in fitted}
        replies = {
            name: [to_reply(fitted[name], prediction) for prediction in own]
            for name, own in predictions.items()
        }
        if "auto" in models:
            scores = np.array([prediction.scores for prediction in predictions["fast"]])
            halves = np.full(scores.shape[1], 0.5, np.float32)
            deferred = fitted["fast"].defers(scores, halves, fitted["accurate"]).tolist()
            replies["auto"] = [
                replies["accurate" if defers else "fast"][at] | {"by_fast": not defers}
                for at, defers in enumerate(deferred)
            ]
        return replies

    def _predict(
        self, model: FewShotModel, documents: list[Document], explain: bool
    ) -> list[Prediction]:
        if explain:
            return [model.predict([document], self.run, True)[0] for document in documents]
        return [*map(Prediction, model.calibrated(documents, *self.raw_scores(model, documents)))]

    def _read(self, model: FewShotModel, document: Document) -> Tensors:
        """As far as the model would read it."""
        words = model.tiers[0].scorer.settings.encoded_words
        key = self._encoding_settings, document, words
        if key not in _encodings:
            config = replace(self.learner.config, opening_words=words)
            unmarked = [Lesson(document, frozenset())]
            [_encodings[key]] = encode(unmarked, self.learner.phrase_embedder, config, self.run)
        return _encodings[key]


_lessons: dict[str, Lesson] = {}


def _lesson(row: Row) -> Lesson:
    key = repr(row)
    if key not in _lessons:
        is_name = "name" in row
        made = (
            describe(row["name"], row["name"], row.get("description"))
            if is_name
            else to_lesson(row)
        )
        _lessons[key] = made
    return _lessons[key]
