"""Encodes new lessons in the background, a few from each mailbox in turn."""

import threading
import time
from collections.abc import Callable

from service.errors import ServiceError
from service.logs import log
from service.store.mailboxes import Mailbox

# The request that follows a lesson should not have to share the processor with its encoding.
_HEAD_START_SECONDS = 0.25


class Backlog:
    def __init__(self, advance: Callable[[Mailbox], bool]) -> None:
        """`advance` encodes a few of a mailbox's lessons, and says whether to come back."""
        self._advance = advance
        self._waiting: dict[str, Mailbox] = {}
        self._arrival = threading.Condition()
        threading.Thread(target=self._serve, name="backlog", daemon=True).start()

    def add(self, mailbox: Mailbox) -> None:
        with self._arrival:
            self._waiting[mailbox.id] = mailbox
            self._arrival.notify()

    def _serve(self) -> None:
        while True:
            if not self._waiting:
                with self._arrival:
                    self._arrival.wait_for(lambda: self._waiting)
                time.sleep(_HEAD_START_SECONDS)
            with self._arrival:
                mailbox = self._waiting.pop(next(iter(self._waiting)))
            # After a failure, the next request that needs these lessons takes them up again.
            try:
                if self._advance(mailbox):
                    self.add(mailbox)
            except ServiceError as error:
                log.warning("encoding paused", extra={"fields": {"code": error.code}})
            except Exception:
                log.exception("encoding failed")
