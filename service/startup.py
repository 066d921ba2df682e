"""What a serving process does before it takes requests."""

import gc
import os
import signal
import sys
import threading
from pathlib import Path

from starlette.types import ASGIApp
from threadpoolctl import threadpool_limits

from whytag.errors import ServiceError
from whytag.models.errors import ModelError
from whytag.service.api.app import Api
from whytag.service.api.owner import owner_key
from whytag.service.demo import fill_demo
from whytag.service.logs import configure_logging, log
from whytag.service.mailboxes.backend import Backend
from whytag.service.processes import exit_with, keep_trainer_running
from whytag.service.settings import Settings

# How long the event loop waits for a task to let go of the interpreter, which a request has it do
# several times. Python's own 5 ms would make `fast` ten times as slow beside any long task.
_SWITCH_SECONDS = 0.0001
# A full garbage collection walks all lessons in memory, and holds up every request meanwhile. With
# Python's own 700 new objects to a young collection, a large report brings one about.
_YOUNG_OBJECTS = 10_000


def start_worker(settings: Settings, is_first: bool, stopping: threading.Event) -> ASGIApp:
    configure_logging()
    gc.set_threshold(_YOUNG_OBJECTS)
    # Without BentoML's supervisor the parent is somebody else's process, and not ours to end.
    supervisor = int(os.environ.get("WHYTAG_SUPERVISOR", os.getpid()))
    exit_with(supervisor)
    # A fit's matrices are small: more BLAS threads would only spin beside the encoder's.
    threadpool_limits(1, "blas")
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        backend = Backend(settings, encodes_ahead=True)
        encoder = backend.resources.learner.encoder
        backend.database.look_for_damage()
        key = owner_key(settings, backend.database)
        if settings.demo:
            fill_demo(backend)
    except (ServiceError, ModelError, OSError) as error:
        # BentoML would keep the port open, and start this worker again for ever.
        log.error("cannot start: %s", error)
        if path := os.environ.get("WHYTAG_FAILURE_FILE"):
            Path(path).write_text(str(error), encoding="utf-8")
        os.kill(supervisor, signal.SIGTERM)
        raise
    if is_first and settings.trainer:
        keep_trainer_running(stopping)
    gc.freeze()
    running = {
        "encoder": encoder.name,
        "provider": encoder.provider,
        "precision": encoder.precision,
    }
    log.info("ready", extra={"fields": running | {"threads": backend.resources.threads}})
    return Api(backend, owner_key=key).with_cors()
