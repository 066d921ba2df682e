"""The one way from messages to answers: for the service, `Tagger`, a folder and evaluation."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import floor
from typing import Any, NamedTuple, cast

import numpy as np

from whytag.models.arrays import Flags, Floats
from whytag.models.embeddings.transformer import Run
from whytag.models.lazy import lazy
from whytag.models.predictor.columns import Columns
from whytag.models.predictor.policy import Policy, Scores, Thresholds, are_sure, propose
from whytag.models.predictor.replies import Reply, add_reasons
from whytag.models.protocol import FirstModel, Model, Prediction, SecondModel, TagId
from whytag.models.text.document import Document
from whytag.types import DEFAULT_THRESHOLD, Offsets

_WORD = re.compile(r"[^\W_]")


class Answer(NamedTuple):
    """What one model made of one message."""

    document: Document
    model: str
    prediction: Prediction
    defers: bool = False
    """Whether `auto` wants `accurate` to answer instead."""


class Decisions(NamedTuple):
    """Each is [messages, tags]."""

    given: Flags
    unsure: Flags
    """The tags that `precision` held back."""


@dataclass(frozen=True, eq=False)
class Predictor:
    name: str
    """A model's name, or `auto`."""
    model: Model
    """For `auto`, this is `fast`."""
    names: Mapping[TagId, str]
    """The mailbox's tags. Scores come in this order, and of equal ones the first is the best."""
    policy: Policy = field(default_factory=Policy)
    measured: Thresholds | None = None
    """The thresholds that keep the policy's precision, where it has one."""
    second: SecondModel | None = None
    """For `auto`, this is `accurate`, whose tags are those of `fast`."""
    successors: Mapping[TagId, TagId] | None = None
    """For a model that was trained earlier, the mailbox's tag that each of its own has become."""

    @lazy
    def tags(self) -> list[TagId]:
        return [*self.names]

    def scores(self, documents: Sequence[Document], run: Run) -> Scores:
        """The quick way, for any number of messages: no reasons, and no reply for each."""
        scores = self.model.scores(documents, run)
        if self.second and (rows := np.flatnonzero(self._defers(scores)).tolist()):
            scores[rows] = self.second.scores([documents[row] for row in rows], run)
        return self._columns.arrange(scores)

    def decide(self, documents: Sequence[Document], scores: Scores) -> Decisions:
        proposed = propose(scores, self._policy)
        for row, document in enumerate(documents):
            if not _WORD.search(document.text):
                proposed[row] = False
        if self.measured is None:
            return Decisions(proposed, np.zeros(proposed.shape, bool))
        sure = are_sure(scores, self._policy, self.measured)
        return Decisions(proposed & sure, proposed & ~sure)

    def answers(self, documents: Sequence[Document], run: Run, explain: bool) -> list[Answer]:
        """For one of `in_parts`, since an answer holds on to all that its model has read."""
        return self.reconsider(self.first_answers(documents, run, explain), run, explain)

    def first_answers(self, documents: Sequence[Document], run: Run, explain: bool) -> list[Answer]:
        """For `auto`, these need neither the transformer nor `second`."""
        predictions = self.model.predict(documents, run, explain)
        if self.name != "auto":
            pairs = zip(documents, predictions, strict=True)
            return [Answer(document, self.name, prediction) for document, prediction in pairs]
        deferred = self._defers(self._stacked(predictions)).tolist()
        return [
            Answer(document, "fast", prediction, defers)
            for document, prediction, defers in zip(documents, predictions, deferred, strict=True)
        ]

    def reconsider(self, answers: list[Answer], run: Run, explain: bool) -> list[Answer]:
        """With the answers of `second` in place of those that defer to it."""
        if self.second is None or not any(answer.defers for answer in answers):
            return answers
        deferred = self._defers(self._stacked([answer.prediction for answer in answers]))
        rows = np.flatnonzero(deferred).tolist()
        documents = [answers[row].document for row in rows]
        settled = [answer._replace(defers=False) for answer in answers]
        for row, better in zip(rows, self.second.predict(documents, run, explain), strict=True):
            settled[row] = Answer(answers[row].document, "accurate", better)
        return settled

    def replies(self, answers: Sequence[Answer], offsets: Offsets = "codepoint") -> list[Reply]:
        """They lack the message's `id`, and their `model` is at version 0."""
        scores = self._columns.arrange(self._stacked([answer.prediction for answer in answers]))
        given, unsure = self.decide([answer.document for answer in answers], scores)
        rows = zip(answers, scores.values.tolist(), given.tolist(), unsure.tolist(), strict=True)
        return [self._reply(*row, offsets) for row in rows]

    def precedents(self, answer: Answer, reply: Reply) -> dict[str, list[tuple[Any, float]]]:
        """For each tag that the reply gives or is unsure of. The papers' models name none."""
        of_column, ids = answer.prediction.precedents, {n: id for id, n in self.names.items()}
        return {
            name: of_column(self._column(answer, ids[name])) if of_column else []
            for name in (*reply["tags"], *reply["unsure"])
        }

    def _reply(
        self,
        answer: Answer,
        scores: list[float],
        given: list[bool],
        unsure: list[bool],
        offsets: Offsets,
    ) -> Reply:
        names, prediction = self._name_list, answer.prediction
        reply: Reply = {
            "tags": [],
            "unsure": [],
            "scores": {},
            "model": {"name": answer.model, "version": 0, "stale": False},
            "truncated": prediction.truncated,
        }
        proposed = []
        for at in sorted(range(len(names)), key=scores.__getitem__, reverse=True):
            # To six places; `round` takes three times as long.
            reply["scores"][names[at]] = floor(scores[at] * 1e6 + 0.5) / 1e6
            if given[at] or unsure[at]:
                reply["tags" if given[at] else "unsure"].append(names[at])
                proposed.append(at)
        if prediction.reasons:
            columns = {names[at]: self._column(answer, self.tags[at]) for at in proposed}
            add_reasons(reply, answer.document, prediction.reasons, columns, offsets)
        return reply

    def _defers(self, scores: Floats) -> Flags:
        return cast(FirstModel, self.model).defers(scores, self._thresholds, self.second)

    def _stacked(self, predictions: Sequence[Prediction]) -> Floats:
        scores = np.array([prediction.scores for prediction in predictions], np.float32)
        return scores.reshape(len(predictions), len(self.model.tags))

    def _column(self, answer: Answer, tag: TagId) -> int:
        return self._columns.speaking_for(tag, answer.prediction.scores)

    @lazy
    def _columns(self) -> Columns:
        return Columns(self.model, self.tags, self.successors)

    @lazy
    def _thresholds(self) -> Floats:
        own = self.policy.thresholds
        return np.array([own.get(tag, DEFAULT_THRESHOLD) for tag in self.model.tags], np.float32)

    @lazy
    def _name_list(self) -> list[str]:
        return [*self.names.values()]

    @lazy
    def _policy(self) -> Policy:
        """A tag that the model has not learned is never given, even at a threshold of 0."""
        if not self._columns.unknown:
            return self.policy
        switched_off = dict.fromkeys(self._columns.unknown, 1.0)
        return replace(self.policy, thresholds={**self.policy.thresholds, **switched_off})
