"""A real server under load."""

import random
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import fmean, median

import numpy as np

from benchmarks.speed import peers
from benchmarks.speed.mail import Mail
from benchmarks.speed.timing import Row, interleave, short, spread, timed, times_quicker
from benchmarks.speed.wrk import wrk
from tests.support import Server, eventually
from whytag import Client

_ROUNDS, _SECONDS, _BATCH = 3, 3, 128


def resident_megabytes(server: Server, field: str = "VmRSS") -> float:
    with Path(f"/proc/{server.worker().pid}/status").open() as status:
        return next(int(line.split()[1]) for line in status if line.startswith(field)) / 1024


def taught(server: Server, name: str, lessons: list[dict]) -> Client:
    mailbox = server.client(name)
    if not mailbox.settings().version:
        for start in range(0, len(lessons), 250):
            mailbox.teach_batch(lessons[start : start + 250])
    mailbox.retrain("accurate")
    return mailbox


def taught_for_fast(server: Server | str, lessons: list[dict]) -> Client:
    """A new mailbox, there or at that URL. With `fast` as its model, nothing is encoded."""
    mailbox = Client(getattr(server, "url", server), uuid.uuid4().hex, timeout=600)
    mailbox.configure(model="fast")
    for start in range(0, len(lessons), 250):
        mailbox.teach_batch(lessons[start : start + 250])
    mailbox.classify("Hello")
    return mailbox


def bodies(mailbox: Client, texts: list[str], model: str, explain: bool = True) -> list[dict]:
    common = {"mailbox": mailbox.mailbox, "model": model, "explain": explain}
    return [common | {"text": text} for text in texts]


def ceiling(server: Server, mail: Mail) -> Iterator[Row]:
    mailbox = taught(server, "news", mail.lessons("newsgroups", 20))
    for explain in (False, True):
        sent = bodies(mailbox, mail.texts(), "fast", explain)
        load = partial(wrk, bodies=sent, connections=8, seconds=_SECONDS)
        rates = np.array(
            [
                [load(server.url + path).requests_a_second for path in ("/idle", "/classify")]
                for _ in range(_ROUNDS)
            ]
        )
        idle, fast = np.median(rates, axis=0)
        half = load(f"{server.url}/classify", rate=fast / 2, seconds=2 * _SECONDS)
        work = f"`fast` over HTTP, {'with' if explain else 'no'} reasons"
        share = spread(100 * rates[:, 1] / rates[:, 0], " %")
        yield Row(work, f"{share} of the idle route: {fast:,.0f} and {idle:,.0f} a second")
        tail = f"{half.p99_ms / half.p50_ms:.1f}×: {half.p99_ms:.2f} and {half.p50_ms:.2f} ms"
        yield Row(f"{work}, p99 to p50 at half load", tail)


def batch(server: Server, mail: Mail) -> Iterator[Row]:
    lessons, _ = mail.short()
    mailbox, encode = taught(server, "bank", lessons), peers.sentence_encoder()
    texts = [row["text"] for row in mail.short_messages()]
    batches = [random.Random(n).sample(texts, _BATCH) for n in range(4 * _ROUNDS)]

    def ask(texts: list[str]) -> None:
        items = [{"text": text} for text in texts]
        body = {"mailbox": mailbox.mailbox, "model": "accurate", "explain": False, "items": items}
        server.http.post("/classify/batch", json=body).raise_for_status()

    def counts() -> np.ndarray:
        return np.array([server.metric(f"whytag_batch_sentences_{n}") for n in ("sum", "count")])

    ask(batches[0])
    encode(batches[0])
    before = counts()
    times = interleave({"ours": partial(timed, ask), "theirs": partial(timed, encode)}, batches, 1)
    sentences, calls = counts() - before
    yield Row(
        f"/classify/batch by `accurate`, {_BATCH} short messages",
        f"{sentences / calls:.1f} texts a call of the transformer; {spread(times['ours'])}; "
        f"{times_quicker(*times.values())} sentence-transformers' speed",
    )


def clients(server: Server, mail: Mail) -> Iterator[Row]:
    mailbox = taught(server, "news", mail.lessons("newsgroups", 20))
    subjects = [row["text"].partition("\n")[0][:100] for row in mail.rows("newsgroups", "test")]
    load = partial(wrk, f"{server.url}/classify", bodies(mailbox, subjects, "accurate"))
    rates = [[load(n, _SECONDS).requests_a_second for n in (1, 16)] for _ in range(_ROUNDS)]
    one, many = np.transpose(rates)
    measured = f"{spread(many / one, '×')}: {median(many):.0f} and {median(one):.0f} a second"
    yield Row("`accurate` on subject lines, 16 clients against one", measured)


def first_use(server: Server, mail: Mail, earlier_url: str | None) -> Iterator[Row]:
    """From sending a lesson to the answer that uses it. The mailboxes take turns."""
    lessons = [{"text": text, "tags": ["tag 0"]} for text in mail.texts()[:20]]
    if earlier_url:
        yield _against_earlier(server, earlier_url, mail.many(200, 10), lessons)
    mailboxes = {size: taught_for_fast(server, mail.many(size, 10)) for size in (200, 2000, 20_000)}
    calls = {str(size): partial(_teach_and_ask, each, "fast") for size, each in mailboxes.items()}
    times = interleave(calls, lessons, block=2)
    for size, mailbox in mailboxes.items():
        own = times[str(size)]
        ratio = f"{median(own) / median(times['200']):.1f}× that among 200"
        yield Row(f"a lesson's first use by `fast`, among {size:,}", f"{spread(own)}; {ratio}")
        mailbox.erase()


def _against_earlier(server: Server, url: str, taught: list[dict], lessons: list[dict]) -> Row:
    """Neither service has a large mailbox, which would be fitted in the background meanwhile."""
    ours, earlier = taught_for_fast(server, taught), taught_for_fast(url, taught)
    earlier.retrain("accurate")  # It encodes whatever the model, and must be done with that.
    calls = {
        "ours": partial(_teach_and_ask, ours, "fast"),
        "earlier": partial(_teach_and_ask_at_rest, earlier, "fast"),
    }
    own, theirs = interleave(calls, lessons, block=2).values()
    ours.erase()
    earlier.erase()
    work = f"a lesson's first use by `fast`, among {len(taught)}, beside the earlier release"
    return Row(work, f"{spread(own)}; {median(own) / median(theirs):.2f} of its {spread(theirs)}")


def first_accurate_use(server: Server, mail: Mail, setfit_seconds: float | None) -> Iterator[Row]:
    mailbox = taught(server, "enron", mail.lessons("enron", 200))
    times = [_teach_and_ask_at_rest(mailbox, "accurate", x) for x in mail.typical("enron")[:15]]
    sooner = setfit_seconds and f"; {1000 * setfit_seconds / median(times):,.0f}× SetFit"
    yield Row("a lesson's first use by `accurate`, among 200", spread(times) + (sooner or ""))
    peak = resident_megabytes(server, "VmHWM")
    yield Row("the serving process at its largest so far", f"{peak:.0f} MB")


def _teach_and_ask(mailbox: Client, model: str, lesson: dict) -> float:
    subject = lesson["text"].partition("\n")[0][:100]
    return timed(mailbox.teach, **lesson) + timed(mailbox.classify, subject, model)


def _teach_and_ask_at_rest(mailbox: Client, model: str, lesson: dict) -> float:
    """It returns once the lesson is encoded, so that this slows no other timing."""
    milliseconds = _teach_and_ask(mailbox, model, lesson)
    mailbox.retrain("accurate")
    return milliseconds


def suggestions(server: Server, mail: Mail) -> Iterator[Row]:
    mailbox = taught(server, "enron", mail.lessons("enron", 200))
    pool = [{"id": f"p{row['id']}", "text": row["text"]} for row in mail.many(10_000, 1)]
    for start in range(0, len(pool), 250):
        mailbox.add_to_pool(pool[start : start + 250])
    for strategy in ("default", "entropy"):
        times, (next_up, *_) = [], mailbox.suggestions()
        for _ in range(9):
            mailbox.teach(next_up.text, ["logistics"], id=next_up.id)
            began = time.perf_counter()
            next_up, *_ = mailbox.suggestions(strategy=strategy)
            times.append(1000 * (time.perf_counter() - began))
            mailbox.retrain("accurate")
        work = f"/suggestions by `{strategy}` on a pool of 10,000, right after a lesson"
        yield Row(work, spread(times))


def training(server: Server, mail: Mail) -> Iterator[Row]:
    mailbox = taught(server, "news", mail.lessons("newsgroups", 20))
    sent = bodies(mailbox, mail.texts(), "fast")
    load = partial(wrk, f"{server.url}/classify", sent, 8, 10, rate=200)
    idle = load()
    job = mailbox.retrain("rb-wavg-bert", wait=False, compare=False, options={"epochs": 100})
    eventually(lambda: mailbox.job(job.id).progress > 0)
    busy = load()
    assert mailbox.cancel(job.id).state == "cancelled", "the job ended before the load did"
    time.sleep(3)  # The worker notices.
    measured = f"{busy.p99_ms / idle.p99_ms:.1f}×: {busy.p99_ms:.2f} and {idle.p99_ms:.2f} ms"
    failed = f"{busy.errors + busy.refused} failed"
    yield Row("`fast`'s p99 while a job trains, against idle", f"{measured}; {failed}")


def overload(server: Server, mail: Mail) -> Iterator[Row]:
    mailbox, texts = taught(server, "news", mail.lessons("newsgroups", 20)), mail.texts()
    url = f"{server.url}/classify"

    def lone_requests() -> list[float]:
        return [timed(mailbox.classify, text, "accurate") for text in texts[:9]]

    before = lone_requests()
    rate = 10 * 1000 / fmean(before)
    with ThreadPoolExecutor() as loads:
        auto, accurate = (
            loads.submit(wrk, url, bodies(mailbox, texts, model), 128, 60, rate)
            for model in ("auto", "accurate")
        )
        memory = []
        for _ in range(3):
            time.sleep(19)
            memory.append(short(resident_megabytes(server)))
    eventually(lambda: not server.metric("whytag_queue_depth"))
    work = f"{rate:.0f} requests a second each to `auto` and `accurate`, for a minute"
    yield Row(f"{work}: memory", f"{', '.join(memory)} MB")
    for name, load in (("auto", auto.result()), ("accurate", accurate.result())):
        counts = f"{load.errors} errors, {load.refused} refused with 429"
        yield Row(f"the same: `{name}`", counts)
    yield Row(
        "the same: a lone request after it, against before",
        times_quicker(lone_requests(), before),
    )
