"""The default models as a scikit-learn classifier, with no server and no store."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self, TypeGuard

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from whytag import types
from whytag.async_client import AnyMessage
from whytag.errors import ServiceError
from whytag.models.artefact import Labels, read_folder, write_folder
from whytag.models.embeddings.transformer import run_directly
from whytag.models.errors import ModelError
from whytag.models.loading import FEW_SHOT
from whytag.models.predictor.policy import Policy
from whytag.models.predictor.replies import to_classification
from whytag.models.text.document import Document
from whytag.training import standalone
from whytag.training.intake import columns
from whytag.training.intake.columns import Label, key_of
from whytag.training.intake.messages import analyse, to_document
from whytag.training.intake.offline import to_lessons, to_policy
from whytag.training.intake.records import Message
from whytag.training.intake.validation import validate
from whytag.training.lesson import Lesson
from whytag.training.settings import ModelSettings

_AT_ONCE = 4096
"""Texts that a model is given together, which bounds the memory for their analyses."""


class Tagger(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns tags from a few texts, and gives the answers that the service would.

    Parameters
    ----------
    model : "auto", "fast" or "accurate"
    descriptions : a few words on what each of some tags means
    thresholds : for some tags, the score from which each is given; 1 switches it off
    exclusive : whether a text gets at most one tag
    precision : hold back the tags that the lessons do not show to be this often right
    encoder, vectors, device : as the service's settings, and by default from the same variables

    Attributes
    ----------
    classes_ : the tags, sorted
    """

    def __init__(
        self,
        model: Literal["auto", "fast", "accurate"] = "auto",
        *,
        descriptions: Mapping[Any, str] | None = None,
        thresholds: Mapping[Any, float] | None = None,
        exclusive: bool = False,
        precision: float | None = None,
        encoder: str | None = None,
        vectors: str | os.PathLike[str] | None = None,
        device: str | None = None,
    ) -> None:
        self.model, self.descriptions = model, descriptions
        self.thresholds, self.exclusive, self.precision = thresholds, exclusive, precision
        self.encoder, self.vectors, self.device = encoder, vectors, device

    def fit(self, X: Any, y: Any, rationales: Iterable[Any] | None = None) -> Self:
        """Each text has a tag or a list of tags in `y`, and perhaps some quotes in `rationales`."""
        if self.model not in FEW_SHOT:
            raise ValueError(f"model must be one of {', '.join(FEW_SHOT)}, not {self.model!r}.")
        texts, targets = columns.texts(X), columns.targets(y)
        quotes = columns.rationales(rationales, len(texts), len(targets.tags))
        labels: dict[str, Label] = {}
        for label in (*targets.columns, *(tag for own in targets.tags for tag in own)):
            labels.setdefault(key_of(label), label)
        descriptions = _by_label(self.descriptions, "descriptions", y, labels)
        thresholds = _by_label(self.thresholds, "thresholds", y, labels)
        for label in (*descriptions, *thresholds):
            labels.setdefault(key_of(label), label)
        if not labels:
            raise ValueError("There is no tag to learn.")
        if targets.columns and len(labels) != len(targets.columns):
            raise ValueError("y's columns must name each tag once, whatever its letter case.")

        settings = self._settings()
        lessons = _lessons(texts, targets.tags, quotes, settings)
        names = {key: types.clean_name(str(label)) for key, label in labels.items()}
        # As in a mailbox, a tag with settings of its own is known even without lessons.
        declared = {
            names[key_of(tag)]: descriptions.get(tag) for tag in (*thresholds, *descriptions)
        }
        classes = targets.columns or sorted(labels.values(), key=lambda x: (isinstance(x, str), x))
        with _as_value_errors():
            policy = self._policy({names[key_of(tag)]: own for tag, own in thresholds.items()})
            given = Labels(classes=classes, shape=targets.shape)
            return self._adopt(
                standalone.fit(self.model, lessons, names, declared, policy, settings, labels=given)
            )

    def predict(self, X: Any) -> Any:
        """In the shape that `y` had. Where that was one tag for each text, it is the best one."""
        predictor = self._fitted().predictor
        if self._shape == "tag":
            return self.classes_[self.predict_proba(X).argmax(axis=1)]
        parts = []
        for documents in self._documents(X):
            scores = predictor.scores(documents, run_directly)
            given = predictor.decide(documents, scores).given
            parts.append(np.where(given, scores.values, -1))
        scores_if_given = np.concatenate(parts)
        if self._shape == "matrix":
            return (scores_if_given[:, self._columns] >= 0).astype(int)
        ranked = np.argsort(-scores_if_given, axis=1, kind="stable")
        counts = np.count_nonzero(scores_if_given >= 0, axis=1)
        return [
            [self._labels[column] for column in row[:count]]
            for row, count in zip(ranked.tolist(), counts.tolist(), strict=True)
        ]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """[texts, classes_]. Each tag has a probability of its own, so a row need not sum to 1."""
        predictor = self._fitted().predictor
        parts = [predictor.scores(each, run_directly).values for each in self._documents(X)]
        return np.concatenate(parts, dtype=np.float64).take(self._columns, axis=1)

    def explain(self, text: AnyMessage) -> types.Classification:
        """The reply of /classify. A notebook shows it as the text with its reasons shaded."""
        predictor = self._fitted().predictor
        if _is_plain(text, self._model.settings.max_text_characters):
            document, id = Document(text), None
        else:
            message = self._message(0, text)
            document, id = to_document(message), message.id
        [reply] = predictor.replies(predictor.answers([document], run_directly, True))
        return to_classification(reply, id)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the texts that get exactly their tags."""
        predicted = self.predict(X)
        if self._shape == "matrix":
            predicted = [self.classes_[row == 1].tolist() for row in predicted]
        pairs = zip(columns.targets(predicted).tags, columns.targets(y).tags, strict=True)
        right = [{*map(key_of, given)} == {*map(key_of, true)} for given, true in pairs]
        return float(np.average(right, weights=sample_weight))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a folder, in place of a model that it holds."""
        model = self._fitted()
        with _as_value_errors():
            write_folder(model.files(), Path(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str], **settings: Any) -> Self:
        """Read what `save` or `whytag train` wrote. It takes `encoder`, `vectors` and `device`."""
        if saved := settings.keys() & {"thresholds", "exclusive", "precision"}:
            raise ValueError(f"{min(saved)} is saved with the model: set it, and fit again.")
        tagger = cls(**settings)
        with _as_value_errors():
            model = standalone.load(read_folder(Path(path)), tagger._settings())
        manifest = model.manifest
        label_of = dict(zip(model.predictor.tags, tagger._adopt(model)._labels, strict=True))

        def by_label(by_id: Mapping[str, Any]) -> dict[Label, Any] | None:
            return {label: by_id[id] for id, label in label_of.items() if id in by_id} or None

        tagger.set_params(
            model=manifest.model,
            descriptions=by_label(manifest.descriptions),
            thresholds=by_label(manifest.settings.thresholds),
            exclusive=manifest.settings.exclusive,
            precision=manifest.settings.precision,
            encoder=tagger.encoder or manifest.encoder_name,
        )
        return tagger

    def __sklearn_tags__(self) -> Any:
        traits = super().__sklearn_tags__()
        traits.input_tags.string, traits.input_tags.two_d_array = True, False
        traits.classifier_tags.multi_label = True
        return traits

    def _settings(self) -> ModelSettings:
        given: dict[str, Any] = {
            key: getattr(self, key) for key in ("encoder", "vectors", "device")
        }
        return ModelSettings(**{key: value for key, value in given.items() if value is not None})

    def _policy(self, thresholds: Mapping[str, float]) -> Policy:
        """Checked as a mailbox checks them."""
        own = {
            name: validate(types.TagSettings, {"threshold": threshold}).threshold
            for name, threshold in thresholds.items()
        }
        given = {"exclusive": self.exclusive, "precision": self.precision}
        checked = validate(types.MailboxSettings, given)
        return to_policy(own, checked.exclusive, checked.precision)

    def _adopt(self, model: standalone.Standalone) -> Self:
        names, given = [*model.predictor.names.values()], model.manifest.labels
        classes: list[Label] = [*given.classes] if given else [*sorted(names)]
        label_of = {key_of(label): label for label in classes}
        column_of = {key_of(name): column for column, name in enumerate(names)}
        self._model, self._shape = model, given.shape if given else "lists"
        self._labels = [label_of[key] for key in column_of]
        """The label of each of the predictor's columns."""
        self._columns = np.array([column_of[key] for key in label_of], np.intp)
        """The predictor's column for each of `classes_`."""
        is_numeric = not any(isinstance(label, str) for label in classes)
        self.classes_ = np.array(classes, None if is_numeric else object)
        return self

    def _fitted(self) -> standalone.Standalone:
        """scikit-learn's own check takes longer than `fast` does."""
        try:
            return self._model
        except AttributeError:
            raise NotFittedError("This Tagger is not fitted yet. Call `fit` first.") from None

    def _documents(self, X: Any) -> Iterator[list[Document]]:
        """In parts, of which there is at least one."""
        texts, longest = columns.texts(X), self._model.settings.max_text_characters
        for start in range(0, len(texts) or 1, _AT_ONCE):
            yield [
                Document(text) if _is_plain(text, longest) else to_document(self._message(at, text))
                for at, text in enumerate(texts[start : start + _AT_ONCE], start)
            ]

    def _message(self, place: int, text: Any) -> Message:
        with _as_value_errors(f"Text {place}: "):
            fields = columns.message_fields(text)
            fields.pop("time", None)  # Only a lesson has one, but one table may serve for both.
            return analyse(validate(types.Message, fields), self._model.settings)


def _is_plain(text: object, longest: int) -> TypeGuard[str]:
    """Whether it is a string that no check would refuse or change."""
    return type(text) is str and len(text) <= longest


def _lessons(
    texts: list[Any], tags: list[list[Label]], quotes: list[Any], settings: ModelSettings
) -> list[Lesson]:
    place = 0

    def sent() -> Iterator[types.Lesson]:
        nonlocal place
        for text, own, quoted in zip(texts, tags, quotes, strict=True):
            yield validate(types.Lesson, columns.lesson_fields(text, own, quoted))
            place += 1

    try:
        return to_lessons(sent(), settings)[0]
    except (ServiceError, ModelError) as error:
        raise ValueError(f"Text {place}: {error}") from None


def _by_label(
    given: Mapping[Any, Any] | None, name: str, y: Any, labels: Mapping[str, Label]
) -> dict[Label, Any]:
    """Where `y` is an array of whole numbers, scikit-learn expects no classes but those.

    `cross_val_predict` makes such an array of any tags, and does not say which was which.
    """
    by_label = {columns.label(tag): value for tag, value in (given or {}).items()}
    if not (isinstance(y, np.ndarray) and y.dtype.kind == "i"):
        return by_label
    kept = {label: value for label, value in by_label.items() if key_of(label) in labels}
    if len(kept) < len(by_label):
        warnings.warn(
            f"y holds numbers, so the {name} of other tags are left out. cross_val_predict numbers "
            f"the tags from 0 in sorted order: give the {name} under those numbers.",
            stacklevel=3,
        )
    return kept


@contextmanager
def _as_value_errors(place: str = "") -> Iterator[None]:
    try:
        yield
    except (ServiceError, ModelError) as error:
        raise ValueError(f"{place}{error}") from None
