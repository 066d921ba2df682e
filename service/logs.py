"""Logs as JSON lines. They never hold mail, and so never an exception's own message."""

import json
import logging
import re
import threading
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
log = logging.getLogger("whytag")


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        is_ours = record.name == log.name
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": None if is_ours else record.name,
            "message": record.getMessage() if is_ours else _without_values(record),
            "request_id": request_id.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[0]:
            kind, _, trace = record.exc_info
            frames = traceback.extract_tb(trace)
            line["error"] = kind.__name__
            line["trace"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        return json.dumps({name: value for name, value in line.items() if value is not None})


def _without_values(record: logging.LogRecord) -> str:
    """A library may quote anything: in its arguments, in brackets, or on the lines that follow."""
    return re.split(r"[\n(]", str(record.msg), maxsplit=1)[0]


def _log_thread_failure(failure: threading.ExceptHookArgs) -> None:
    log.error("thread failed", exc_info=failure.exc_value)


def configure_logging() -> None:
    """Send every logger, BentoML's and uvicorn's too, through one handler."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for name in ("bentoml", "uvicorn", "uvicorn.error"):
        library = logging.getLogger(name)
        library.handlers, library.propagate = [], True
        library.setLevel(logging.WARNING)
    log.setLevel(logging.INFO)
    log.disabled = False  # BentoML turns off the loggers that exist before it starts.
    logging.captureWarnings(True)
    threading.excepthook = _log_thread_failure
