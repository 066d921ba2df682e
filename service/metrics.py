"""What Prometheus sees. No label holds a mailbox, a tag or a raw path."""

import os
import time
from collections.abc import Iterator

from prometheus_client import (
    REGISTRY,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    generate_latest,
    multiprocess,
)
from prometheus_client.core import GaugeMetricFamily

from service.errors import ServiceError
from service.store import jobs
from service.store.database import Database

_SECONDS = (
    0.00025,
    0.0005,
    0.001,
    0.0025,
    0.005,
    0.01,
    0.025,
    0.05,
    0.1,
    0.25,
    0.5,
    1,
    2.5,
    10,
    30,
)

REQUESTS = Histogram(
    "whytag_request_seconds",
    "Time to answer a request.",
    ["method", "route", "model", "status"],
    buckets=_SECONDS,
)
STAGES = Histogram("whytag_stage_seconds", "Time in each stage.", ["stage"], buckets=_SECONDS)
ANSWERS = Counter(
    "whytag_answers",
    "Messages classified, by the model asked for, the one that answered, and whether it gave a tag.",
    ["asked", "model", "tagged"],
)
FALLBACKS = Counter(
    "whytag_auto_fallbacks", "Unsure answers that `auto` took from `fast`.", ["cause"]
)
LESSONS = Counter(
    "whytag_lessons",
    "Lessons taught, by whether they agreed with or contradicted a recent answer, or met none.",
    ["outcome"],
)
ENCODED_LESSONS = Counter("whytag_encoded_lessons", "Lessons passed through the encoder.")
QUEUE_DEPTH = Gauge(
    "whytag_queue_depth", "Requests waiting for a transformer.", multiprocess_mode="livesum"
)
QUEUE_WAIT = Histogram(
    "whytag_queue_wait_seconds", "Time until a transformer began.", ["work"], buckets=_SECONDS
)
BATCH_SIZE = Histogram(
    "whytag_batch_sentences",
    "Sentences that the queue hands to a transformer at once.",
    buckets=(1, 2, 4, 8, 16, 32, 64, 128, 256, 512),
)
JOBS_ENDED = Counter("whytag_jobs_ended", "Jobs that a worker ended.", ["model", "state"])
CACHE_LOADS = Counter("whytag_cache_loads", "Entries that a cache had to load.", ["cache"])
CACHE_BYTES = Gauge(
    "whytag_cache_bytes", "Memory that a cache holds.", ["cache"], multiprocess_mode="livesum"
)
ENCODER = Gauge(
    "whytag_encoder_info",
    "Processes that have loaded the encoder.",
    ["provider", "precision"],
    multiprocess_mode="livesum",
)


class _Store:
    """Figures that all processes share, read from the store at each scrape."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            unfinished = self._database.ask(jobs.unfinished)
        except ServiceError:
            unfinished = None
        yield GaugeMetricFamily("whytag_store_up", "1 if it answers.", unfinished is not None)
        counts = GaugeMetricFamily("whytag_jobs", "Unfinished jobs.", labels=["state", "model"])
        for state, model, count, _ in unfinished or ():
            counts.add_metric([state, model], count)
        yield counts
        now = time.time()
        waits = [now - since for state, _, _, since in unfinished or () if state == "queued"]
        yield GaugeMetricFamily(
            "whytag_job_wait_seconds", "Age of the oldest queued job.", max(waits, default=0)
        )


def scrape(database: Database) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Store(database))
    if folder := os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
        multiprocess.MultiProcessCollector(registry, folder)  # type: ignore[no-untyped-call]
    else:
        registry.register(REGISTRY)
    return generate_latest(registry)
