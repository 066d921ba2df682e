"""The process that runs jobs. Any number may share a store."""

import os
import threading
import time
from collections.abc import Collection

from models.errors import ModelError
from service.errors import ServiceError
from service.jobs.lease import Lease, LeaseLost
from service.jobs.work import Result, perform
from service.logs import configure_logging, log
from service.mailboxes.backend import Backend
from service.processes import exit_with_parent
from service.settings import Settings
from service.store import jobs, mailboxes, models
from service.store.jobs import Job
from training.catalog import TRAINERS
from whytag.types import MODEL_NAMES

_NICENESS = 10
_POLL_SECONDS = 0.1
_RETRY_SECONDS = 1
_MOST_ATTEMPTS = 5


def work_forever(settings: Settings) -> None:
    """Three lanes, so that a job of a second never waits behind a job of an hour."""
    configure_logging()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    backend = Backend(settings)
    slow = {name for name, trainer in TRAINERS.items() if trainer.needs_torch}
    for lane in (slow, set(MODEL_NAMES) - set(TRAINERS)):
        threading.Thread(target=_serve, args=(backend, lane), daemon=True).start()
    _serve(backend, set(TRAINERS) - slow)


def _serve(backend: Backend, lane: Collection[str]) -> None:
    while True:
        try:
            if job := _claim(backend, lane):
                _run(backend, job)
            else:
                time.sleep(_POLL_SECONDS)
        except ServiceError as error:
            # The store is away or full. Any job that we held is run again when its lease ends.
            log.warning("worker paused", extra={"fields": {"code": error.code}})
            time.sleep(_RETRY_SECONDS)
        except Exception:
            log.exception("worker failed")
            time.sleep(_RETRY_SECONDS)


def _claim(backend: Backend, lane: Collection[str]) -> Job | None:
    if not (job := backend.database.ask(jobs.next_free, lane)):
        return None
    with backend.database.write() as connection:
        return jobs.claim(connection, job, backend.settings.lease_seconds)


def _run(backend: Backend, job: Job) -> None:
    if job.attempt > _MOST_ATTEMPTS:
        cause = f"Its worker died {_MOST_ATTEMPTS} times, perhaps for lack of memory."
        _end(backend, job, error=cause)
        return
    with Lease(backend.database, job, backend.settings.lease_seconds) as lease:
        try:
            if mailbox := backend.database.ask(mailboxes.by_id, job.mailbox_id):
                _end(backend, job, perform(backend, job, mailbox, lease.report))
        except LeaseLost:
            log.info("job dropped", extra={"fields": {"job": job.id}})
        except ServiceError:
            raise
        except ModelError as error:
            _end(backend, job, error=str(error))
        except Exception as error:
            log.exception("job failed", extra={"fields": {"job": job.id}})
            _end(backend, job, error=f"{type(error).__name__}: the worker's log has the trace.")


def _end(
    backend: Backend, job: Job, result: Result | None = None, error: str | None = None
) -> None:
    """The model is swapped in with the job's end, and only if the job is still ours."""
    state = "failed" if error else "done"
    outcome = (
        {"error": error} if error else {"progress": 1, "report": result and result.model.report}
    )
    with backend.database.write() as connection:
        mailboxes.by_id(connection, job.mailbox_id, lock=True)
        if not jobs.update_held(connection, job, state=state, **outcome):
            return
        if result:
            models.install(connection, *result)
    log.info("job ended", extra={"fields": {"job": job.id, "model": job.model, "state": state}})


if __name__ == "__main__":
    exit_with_parent()
    work_forever(Settings())
