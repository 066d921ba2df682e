"""Runs all work that is too long for the event loop, sharing by mailbox and by cost.

A task is a plain function with a thread of its own. It runs while it has a turn, offers that up
at each `checkpoint`, and gives it up while it is `idle`. Outside a task both do nothing.
"""

import asyncio
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar
from weakref import WeakValueDictionary

from whytag.errors import Overloaded
from whytag.service import metrics
from whytag.service.inference.fair_queue import FairQueue, Task, Usage

Result = TypeVar("Result")

_MOST_TASKS = 512
"""Of those that need no transformer."""
# Background work yields to requests for this long, and so is delayed but never starved.
_BACKGROUND_COST = 1.0
_ROUNDS_APART = 8

_current: ContextVar[tuple[Task, FairQueue] | None] = ContextVar("task", default=None)


class Abandoned(BaseException):
    """Nobody waits for this task any more. Like a cancellation, it is no error to handle."""


class _Places:
    """Room for so many tasks, half of it for any one mailbox. Used from the event loop alone."""

    def __init__(self, size: int, refusal: str) -> None:
        self.size, self.taken, self._refusal = size, 0, refusal
        self._by_mailbox: Counter[str] = Counter()

    @contextmanager
    def one_for(self, mailbox: str) -> Iterator[None]:
        if self.taken >= self.size or self._by_mailbox[mailbox] >= self.size / 2:
            raise Overloaded("queue_full", self._refusal)
        self._count(mailbox, 1)
        try:
            yield
        finally:
            self._count(mailbox, -1)

    def _count(self, mailbox: str, change: int) -> None:
        self.taken += change
        self._by_mailbox += Counter({mailbox: change})  # `+=` drops a count of zero.


class Scheduler:
    def __init__(self, queue_size: int) -> None:
        self._places = _Places(_MOST_TASKS, "Too many requests are waiting. Try again.")
        self._transformer_places = _Places(
            queue_size, "The transformer's queue is full. Try again, or ask `auto` or `fast`."
        )
        self._threads = ThreadPoolExecutor(_MOST_TASKS + queue_size, "task")
        self._queue = FairQueue()
        self._door = asyncio.Lock()
        self._usage: WeakValueDictionary[str, Usage] = WeakValueDictionary()

    @property
    def is_busy(self) -> bool:
        """Whether work that can do without the transformer should."""
        return self._transformer_places.taken >= self._transformer_places.size / 4

    async def let_others_in(self) -> None:
        """Requests that arrive together pass here one by one, some rounds of the event loop apart.

        A burst would otherwise be set up at once, and hold up /classify for all of it. One round
        is too few, since the loop accepts only one new connection in each.
        """
        async with self._door:
            for _ in range(_ROUNDS_APART):
                await asyncio.sleep(0)

    async def run(self, mailbox: str, work: Callable[[], Result], cost: float) -> Result:
        """`mailbox` is its key, and `cost` a guess in seconds. Cancel this to drop the work."""
        with self._places.one_for(mailbox):
            return await self._run(self._task(mailbox, cost), work)

    async def run_transformer(
        self, mailbox: str, work: Callable[[], Result], cost: float
    ) -> Result:
        """`run`, for work that calls a transformer, and so is refused sooner."""
        with self._transformer_places.one_for(mailbox), metrics.QUEUE_DEPTH.track_inprogress():
            return await self._run(self._task(mailbox, cost), work)

    def run_in_background(self, mailbox: str, work: Callable[[], Result]) -> Result:
        """On the caller's thread."""
        task = self._task(mailbox, _BACKGROUND_COST, background=True)
        return copy_context().run(self._perform, task, work)

    def _task(self, mailbox: str, cost: float, background: bool = False) -> Task:
        return Task(self._usage.setdefault(mailbox, Usage()), cost, background)

    async def _run(self, task: Task, work: Callable[[], Result]) -> Result:
        try:
            future = self._threads.submit(copy_context().run, self._perform, task, work)
            return await asyncio.wrap_future(future)
        finally:
            task.abandoned = True

    def _perform(self, task: Task, work: Callable[[], Result]) -> Result:
        _current.set((task, self._queue))
        try:
            checkpoint()
            return work()
        finally:
            self._queue.leave(task)


def current_task() -> Task | None:
    current = _current.get()
    return current[0] if current else None


def checkpoint() -> None:
    """Let more urgent tasks run, and end this one if it is abandoned.

    Long work calls it now and then, though never inside a transaction.
    """
    if current := _current.get():
        task, queue = current
        queue.take_turn(task)
        if task.abandoned:
            raise Abandoned


@contextmanager
def idle() -> Iterator[None]:
    """Give up the turn while waiting for something else."""
    if not (current := _current.get()):
        yield
        return
    task, queue = current
    queue.leave(task)
    try:
        yield
    finally:
        queue.take_turn(task)


@contextmanager
def holding(lock: threading.Lock) -> Iterator[None]:
    """For a lock that another task may hold while it waits for a turn."""
    if not lock.acquire(blocking=False):
        with idle():
            lock.acquire()
    try:
        yield
    finally:
        lock.release()
