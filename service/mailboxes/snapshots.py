"""A mailbox's lessons at one version, and the default models that are fitted to them."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sqlalchemy import Connection

from whytag.models.arrays import Tensors
from whytag.models.fewshot.model import FewShotModel
from whytag.models.lazy import lazy
from whytag.models.predictor.policy import Thresholds
from whytag.service import metrics
from whytag.service.inference.cache import Cache, Locks
from whytag.service.mailboxes import inferred
from whytag.service.store import lessons, mailboxes, tags
from whytag.service.store.database import Database
from whytag.service.store.mailboxes import Mailbox
from whytag.service.store.tags import Tag
from whytag.training.evaluation.cross_validation import Outcome
from whytag.training.fewshot.learner import Learner, describe
from whytag.training.intake.lessons import for_training
from whytag.training.lesson import Lesson

# What a lesson and the learner's features of it hold; `benchmarks.sizing` checks these.
_LESSON_BYTES, _CHARACTER_BYTES, _TENSOR_BYTES = 6600, 13, 400
_SNAPSHOT_BYTES, _TAG_BYTES = 4000, 1000


@dataclass(eq=False, slots=True)
class Entry:
    """A lesson and what has been worked out about it. Later snapshots inherit it."""

    owner: str
    """The lesson's key or, for a tag's name and description, the tag's id."""
    lesson: Lesson
    id: str = ""
    """The lesson's own. A tag's name and description have none."""
    encoding: Tensors | None = None
    encoding_key: str | None = None
    is_inferred: bool = False
    is_current: bool = True
    """False once a later snapshot has replaced or removed it."""

    @property
    def lesson_bytes(self) -> int:
        return _LESSON_BYTES + _CHARACTER_BYTES * len(self.lesson.document.text) + len(self.id)

    @property
    def encoding_bytes(self) -> int:
        return sum(_TENSOR_BYTES + tensor.nbytes for tensor in (self.encoding or {}).values())


class Measured(NamedTuple):
    """The thresholds that `precision` sets for a model."""

    thresholds: Thresholds
    basis: object
    """All that they depend on besides the lessons."""
    changes: int
    """Those of the snapshot that they were measured on."""


@dataclass(eq=False)
class Lineage:
    """What a snapshot shares with its predecessors and successors."""

    thresholds: dict[str, Measured] = field(default_factory=dict)
    """The latest, by model."""
    is_estimated: bool = False
    """Whether an estimate has lacked encodings, so that the background makes those too."""
    models: dict[str, FewShotModel] = field(default_factory=dict)
    """The latest of a large mailbox, on which the next are built."""
    encoding_bytes: int = 0
    """Of the current entries."""
    guard: threading.Lock = field(default_factory=threading.Lock)


@dataclass(eq=False)
class Snapshot:
    mailbox_id: str
    version: int = 0
    tags: list[Tag] = field(default_factory=list)
    entries: dict[str, Entry] = field(default_factory=dict)
    """By their owners, in the order in which they were read."""
    entry_of: dict[Lesson, Entry] = field(default_factory=dict)
    lesson_bytes: int = 0
    changes: int = 0
    """How many entries have been put or removed, counting those of its predecessors."""
    lineage: Lineage = field(default_factory=Lineage)
    wanted: dict[bool, list[Lesson]] = field(default_factory=dict)
    """What `Encodings.wanted` has found, without and with an estimate."""
    outcomes: dict[str, tuple[str | None, Outcome]] = field(default_factory=dict)
    """By model, each with the id of the trained model that it is for."""
    fast: FewShotModel | None = None
    accurate: FewShotModel | None = None

    def __post_init__(self) -> None:
        self.tag_by_id = {id: tag for tag in self.tags for id in (tag.id, *tag.absorbed)}
        self.tag_by_name = {tag.name: tag for tag in self.tags}
        self.names = {tag.id: tag.name for tag in self.tags}
        self.own_thresholds = {t.id: t.threshold for t in self.tags if t.threshold is not None}
        self.computing = Locks()

    @lazy
    def lessons(self) -> list[Lesson]:
        return [lesson for lesson in self.entry_of if not lesson.is_silent]

    @property
    def taught(self) -> list[Lesson]:
        """The lessons that are real mail."""
        return [lesson for lesson in self.lessons if not lesson.described]

    @property
    def nbytes(self) -> int:
        models = sum(model.nbytes for model in (self.fast, self.accurate) if model)
        outcomes = sum(outcome.nbytes for _, outcome in [*self.outcomes.values()])
        entries = self.lesson_bytes + self.lineage.encoding_bytes
        return _SNAPSHOT_BYTES + _TAG_BYTES * len(self.tags) + entries + models + outcomes

    def keep_encoding(self, entry: Entry, encoding: Tensors) -> None:
        with self.lineage.guard:
            if entry.encoding is None:
                entry.encoding = encoding
                if entry.is_current:
                    self.lineage.encoding_bytes += entry.encoding_bytes

    def _put(self, owner: str, entry: Entry | None) -> None:
        """While it is being made: add an entry, replace one or, with None, remove one."""
        with self.lineage.guard:
            if old := self.entries.pop(owner, None):
                del self.entry_of[old.lesson]
                old.is_current = False
                self.lesson_bytes -= old.lesson_bytes
                self.lineage.encoding_bytes -= old.encoding_bytes
            if entry:
                self.entries[owner] = self.entry_of[entry.lesson] = entry
                self.lesson_bytes += entry.lesson_bytes
                self.lineage.encoding_bytes += entry.encoding_bytes

    def successor(self, version: int, tags: list[Tag], new: dict[str, Entry | None]) -> "Snapshot":
        """Where no lesson has changed, as after a new threshold, it inherits the models too."""
        later = Snapshot(
            self.mailbox_id,
            version,
            tags,
            self.entries.copy(),
            self.entry_of.copy(),
            self.lesson_bytes,
            self.changes + len(new),
            self.lineage,
        )
        for owner, entry in new.items():
            later._put(owner, entry)
        if not new:
            later.outcomes = self.outcomes.copy()
            later.accurate, later.fast, later.wanted = self.accurate, self.fast, self.wanted
        return later


class Snapshots:
    """Every reader compares versions with the store, so processes agree without messages."""

    def __init__(self, database: Database, nbytes: int) -> None:
        self._database = database
        self._cache: Cache[Snapshot] = Cache("mailboxes", nbytes)

    def current(self, mailbox: Mailbox) -> Snapshot | None:
        snapshot = self._cache.get(mailbox.id)
        return snapshot if snapshot and snapshot.version >= mailbox.taught else None

    def load(self, mailbox: Mailbox) -> Snapshot:
        if snapshot := self.current(mailbox):
            return snapshot
        with self._cache.loading[mailbox.id]:
            if snapshot := self.current(mailbox):
                return snapshot
            earlier = self._cache.get(mailbox.id) or Snapshot(mailbox.id)
            with metrics.STAGES.labels("load").time():
                snapshot = self._database.ask(_read, earlier)
            self._cache.put(mailbox.id, snapshot, snapshot.nbytes)
            return snapshot

    def fast(self, snapshot: Snapshot, learner: Learner) -> FewShotModel:
        with snapshot.computing["fast"]:
            if snapshot.fast is None:
                with metrics.STAGES.labels("fit_fast").time():
                    snapshot.fast = learner.fast(
                        snapshot.lessons, snapshot.lineage.models.get("fast")
                    )
                self._note_fit(snapshot, "fast", snapshot.fast, learner)
            return snapshot.fast

    def accurate(
        self, snapshot: Snapshot, learner: Learner, encodings: Mapping[Lesson, Tensors]
    ) -> FewShotModel:
        with snapshot.computing["accurate"]:
            if snapshot.accurate is None:
                with metrics.STAGES.labels("fit_accurate").time():
                    earlier, encoding_of = (
                        snapshot.lineage.models.get("accurate"),
                        encodings.__getitem__,
                    )
                    snapshot.accurate = learner.accurate(snapshot.lessons, encoding_of, earlier)
                self._note_fit(snapshot, "accurate", snapshot.accurate, learner)
            return snapshot.accurate

    def settle(self, snapshot: Snapshot, learner: Learner) -> None:
        """Fit its provisional models afresh. They go on answering meanwhile."""
        if snapshot.fast and snapshot.fast.is_provisional:
            snapshot.fast = learner.fast(snapshot.lessons)
            self._note_fit(snapshot, "fast", snapshot.fast, learner)
        if snapshot.accurate and snapshot.accurate.is_provisional:
            entries = snapshot.entry_of
            snapshot.accurate = learner.accurate(
                snapshot.lessons, lambda lesson: entries[lesson].encoding or {}
            )
            self._note_fit(snapshot, "accurate", snapshot.accurate, learner)

    def _note_fit(
        self, snapshot: Snapshot, name: str, model: FewShotModel, learner: Learner
    ) -> None:
        if len(snapshot.entries) > learner.config.exact_lessons:
            snapshot.lineage.models[name] = model.settled or model
        else:
            snapshot.lineage.models.clear()
        self.note_growth(snapshot)

    def note_growth(self, snapshot: Snapshot) -> None:
        self._cache.resize(snapshot.mailbox_id, snapshot, snapshot.nbytes)

    def forget(self, mailbox: Mailbox) -> None:
        self._cache.drop(mailbox.id)


def _read(connection: Connection, earlier: Snapshot) -> Snapshot:
    """Only what was written since the earlier snapshot is read."""
    if not (mailbox := mailboxes.by_id(connection, earlier.mailbox_id)):
        return Snapshot(earlier.mailbox_id)
    its_tags = tags.of_mailbox(connection, mailbox.id)
    changes = _silenced(earlier, its_tags)
    changes |= _changed_lessons(connection, earlier, its_tags)
    changes |= _changed_tags(connection, earlier, its_tags)
    return earlier.successor(mailbox.taught, its_tags, changes)


def _silenced(earlier: Snapshot, its_tags: list[Tag]) -> dict[str, Entry | None]:
    """Inferred lessons say nothing of a tag that is newer than they are."""
    if not (new := {tag.id for tag in its_tags if tag.created > earlier.version}):
        return {}
    changes: dict[str, Entry | None] = {}
    for key, entry in earlier.entries.items():
        if entry.is_inferred:
            lesson = replace(entry.lesson, silent_tags=entry.lesson.silent_tags | new)
            changes[key] = replace(entry, lesson=lesson)
    return changes


def _changed_lessons(
    connection: Connection, earlier: Snapshot, its_tags: list[Tag]
) -> dict[str, Entry | None]:
    written = lessons.written_since(connection, earlier.mailbox_id, earlier.version)
    changes: dict[str, Entry | None] = {
        key: Entry(
            key, for_training(inferred.among(each, its_tags)), each.id, is_inferred=each.inferred
        )
        for key, each in written
    }
    known, described = earlier.entries, earlier.entries.keys() & earlier.tag_by_id.keys()
    expected = len(known) - len(described) + sum(key not in known for key in changes)
    if lessons.count(connection, earlier.mailbox_id) != expected:
        undone = known.keys() - described - {*lessons.keys(connection, earlier.mailbox_id)}
        changes |= dict.fromkeys(undone)
    return changes


def _changed_tags(
    connection: Connection, earlier: Snapshot, its_tags: list[Tag]
) -> dict[str, Entry | None]:
    """A tag's name and description are a lesson too, unless nothing ever gave it a meaning."""
    used = tags.given(connection, earlier.mailbox_id)
    now = {
        tag.id: (tag.name, tag.description)
        for tag in its_tags
        if tag.description or tag.declared or tag.id in used
    }
    before = {t.id: (t.name, t.description) for t in earlier.tags if t.id in earlier.entries}
    changes: dict[str, Entry | None] = dict.fromkeys(before.keys() - now.keys())
    return changes | {
        id: Entry(id, describe(id, *now[id])) for id in now if now[id] != before.get(id)
    }
