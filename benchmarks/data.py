"""The shared data sets and their quality check, as lessons and documents."""

import argparse
import functools
import importlib
import sys
from datetime import datetime
from pathlib import Path
from types import ModuleType
from typing import Any

from whytag.models.protocol import Model, Prediction
from whytag.models.text.document import Document
from whytag.training.intake import messages
from whytag.training.lesson import Lesson, Rationale
from whytag.training.settings import ModelSettings
from whytag.types import Message

Row = dict[str, Any]

SHARED = Path("../shared")
ENCODER = "intfloat/e5-small-v2"
_SETTINGS = ModelSettings()


def add_shared_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--shared", type=Path, default=SHARED, help="holds checks/ and data/")


def load_quality(shared: Path = SHARED) -> ModuleType:
    """checks/quality.py, with its `load`, `sample`, `judge` and `measure`."""
    return _check(shared, "quality")


def load_messages(shared: Path = SHARED) -> ModuleType:
    """checks/messages.py, with its `sets`, `episode` and `measure`."""
    return _check(shared, "messages")


def load_inboxes(shared: Path = SHARED) -> ModuleType:
    """checks/inboxes.py, with its `owners`, `stops` and `judge`."""
    return _check(shared, "inboxes")


def _check(shared: Path, name: str) -> ModuleType:
    if not (path := shared / "checks" / f"{name}.py").is_file():
        raise SystemExit(f"{path} is missing: give the folder of data sets as --shared DIR.")
    if (folder := str(path.parent.resolve())) not in sys.path:
        sys.path.append(folder)
    return importlib.import_module(name)


@functools.cache
def _document(text: str, subject: str | None, sender: str | None, to: tuple[str, ...]) -> Document:
    sent = Message(text=text, subject=subject, sender=sender, recipients=[*to])
    return messages.to_document(messages.analyse(sent, _SETTINGS))


def to_document(row: Row) -> Document:
    """The row as the service reads it. Episodes share one Document, split only once."""
    recipients = tuple(row.get("recipients", ()))
    return _document(row["text"], row.get("subject"), row.get("sender"), recipients)


def to_lesson(row: Row) -> Lesson:
    """A tag's name serves as its id."""
    return Lesson(
        to_document(row),
        frozenset(row["tags"]),
        frozenset(row.get("not_tags", ())),
        tuple(Rationale(r["tag"], r["start"], r["end"]) for r in row.get("rationales", ())),
        time=datetime.fromisoformat(row["time"]).timestamp() if "time" in row else None,
    )


def to_reply(model: Model, prediction: Prediction) -> Row:
    """As much of a /classify reply as the check reads."""
    scores = dict(zip(model.tags, prediction.scores.tolist(), strict=True))
    given = [tag for tag, score in scores.items() if score >= 0.5]
    best = [max(scores, key=scores.__getitem__)] if model.single_label else given
    reply: Row = {"scores": scores, "tags": best}
    if (reasons := prediction.reasons) and reasons.rationale is not None:
        starts, ends = reasons.words.T.tolist()
        reply["tokens"] = {"start": starts, "end": ends, "rationale": reasons.rationale.tolist()}
        reply["sentences"] = [
            {"start": start, "end": end, "attention": float(attention)}
            for (start, end), attention in zip(reasons.sentences, reasons.attention, strict=True)
        ]
    return reply
