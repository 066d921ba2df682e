"""`Tagger` beside the peers, in one process, with equal threads."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.speed import peers
from benchmarks.speed.mail import Mail, as_message, whole_text
from benchmarks.speed.timing import Row, interleave, short, spread, timed, times_quicker
from whytag import Tagger

_ROUNDS, _BATCH, _MAILS = 5, 1000, 60
_TORCH, _ONNX = "sentence-transformers", "sentence-transformers, ONNX"


def fitted(model: str, lessons: Sequence[dict[str, Any]]) -> Tagger:
    tags, quotes = ([row.get(field) for row in lessons] for field in ("tags", "rationales"))
    return Tagger(model, device="cpu").fit([*map(as_message, lessons)], tags, quotes)


def fast(mail: Mail) -> Iterator[Row]:
    """Beside the peers that run no transformer either. All are given a list of strings."""
    # After model2vec's head, BLAS's threads would spin on through the next call, whosever it is.
    with threadpool_limits(1, "blas"):
        yield from _fast(mail)


def _fast(mail: Mail) -> Iterator[Row]:
    lessons, asked = mail.short()
    for name, taught, texts in (
        ("mail", mail.lessons("newsgroups", 5), mail.texts()[:300]),
        ("short messages", lessons, [row["text"] for row in asked[:300]]),
    ):
        tagger, examples = fitted("fast", taught), _examples(taught)
        scorers = {"`fast`": tagger.predict_proba, "model2vec": peers.model2vec(*examples)}
        if find_spec("fasttext"):
            scorers["fastText"] = peers.fasttext(*examples)
        calls = {who: partial(timed, score) for who, score in scorers.items()}
        batches = [[*islice(cycle(texts), _BATCH)]] * 12 * _ROUNDS
        times = _race(calls, batches, block=1)
        yield _against(f"`predict_proba` on {name}, {_BATCH:,} a call", times, "`fast`", _BATCH)
        calls["explain"] = lambda texts, tagger=tagger: timed(tagger.explain, texts[0])
        times = _race(calls, [[text] for text in texts] * _ROUNDS)
        yield _against(f"`predict_proba` on {name}, one a call", times, "`fast`")
        yield _against(f"`explain` on {name}", times, "explain")


def inboxes(mail: Mail, owners: Sequence[str]) -> Iterator[Row]:
    """Each owner's newest filed mail, one a call, after all the earlier has been taught."""
    encode = peers.sentence_encoder()
    results = _Results("auto", "accurate")
    peer_times: list[float] = []
    for owner in owners:
        lessons, asked = mail.inbox(owner)
        calls = {_TORCH: lambda row: timed(encode, [whole_text(row)]), **results.calls(lessons)}
        calls[_TORCH](lessons[0])
        peer_times += results.race(calls, asked)[_TORCH]
    for model in ("auto", "accurate"):
        ratio = f"{sum(peer_times) / sum(results.times[model]):.1f}× {_TORCH}"
        yield Row(f"`{model}` with reasons, on the inboxes", f"{ratio}; {results.summary(model)}")
    yield Row(f"{_TORCH} on the same, without a head", f"mean {short(fmean(peer_times))} ms")


def short_messages(mail: Mail) -> Iterator[Row]:
    """Every set of short messages, with five lessons a tag, one a call."""
    results = _Results("auto", "accurate")
    by_set = []
    for lessons, asked in mail.short_sets():
        tagged = [row for row in asked if row["tags"]][:_MAILS]
        times = results.race(results.calls(lessons), tagged)
        by_set.append(sum(times["accurate"]) / sum(times["auto"]))
    ratio = sum(results.times["accurate"]) / sum(results.times["auto"])
    ratios = f"{ratio:.2f}× `accurate`, and by set {', '.join(map(short, by_set))}"
    yield Row("`auto` on short messages", f"{ratios}; {results.summary('auto')}")
    yield Row("`accurate` on the same", results.summary("accurate"))


def newsgroups(mail: Mail, onnx_python: Path | None) -> Iterator[Row]:
    """A transformer's cost varies from mail to mail, so totals count."""
    lessons, results = mail.lessons("newsgroups", 5), _Results("auto", "accurate")
    posts = [row for row in mail.typical("newsgroups") if row["tags"]]
    score = peers.sentence_transformers(*_examples(lessons))
    calls = {_TORCH: lambda row: timed(score, [row["text"]]), **results.calls(lessons)}
    if onnx_python:
        onnx = peers.OnnxPeer(onnx_python, *_examples(lessons))
        calls[_ONNX] = lambda row: onnx.ask(row["text"])
    calls[_TORCH](lessons[0])
    times = results.race(calls, posts)
    for model in ("auto", "accurate"):
        ratios = [
            f"{sum(times[peer]) / sum(times[model]):.1f}× {peer}"
            for peer in (_TORCH, _ONNX)
            if peer in times
        ]
        yield Row(f"`{model}` with reasons, on posts", "; ".join([*ratios, results.summary(model)]))


def train_setfit(mail: Mail) -> dict[str, Any]:
    lessons = mail.lessons("newsgroups", 5)
    began = time.perf_counter()
    score = peers.setfit(*_examples(lessons))
    seconds = time.perf_counter() - began
    rows = [
        Row("SetFit", spread([timed(score, [text]) for text in mail.texts()[:_MAILS]])),
        Row(f"SetFit, training on {len(lessons)} lessons", f"{seconds:.0f} s"),
    ]
    return {"rows": rows, "seconds": seconds}


class _Results:
    """The times and answers of some models' `explain`, over any number of mailboxes."""

    def __init__(self, *models: str) -> None:
        self.times: dict[str, list[float]] = {model: [] for model in models}
        self._right: dict[str, list[bool]] = {model: [] for model in models}
        self._encoded: dict[str, list[bool]] = {model: [] for model in models}

    def calls(self, lessons: Sequence[dict[str, Any]]) -> dict[str, Callable[[Any], float]]:
        return {model: partial(self._ask, model, fitted(model, lessons)) for model in self.times}

    def race(
        self, calls: dict[str, Callable[[Any], float]], asked: Sequence[dict[str, Any]]
    ) -> dict[str, list[float]]:
        times = interleave(calls, asked)
        for model in self.times:
            self.times[model] += times[model]
        return times

    def summary(self, model: str) -> str:
        right, mean = self._right[model], short(fmean(self.times[model]))
        encoded = f"{100 * fmean(self._encoded[model]):.0f} % through the transformer"
        return f"mean {mean} ms; top1 {100 * fmean(right):.1f} of {len(right)}; {encoded}"

    def _ask(self, model: str, tagger: Tagger, row: dict[str, Any]) -> float:
        message, began = as_message(row), time.perf_counter()
        reply = tagger.explain(message)
        milliseconds = 1000 * (time.perf_counter() - began)
        self._right[model].append(max(reply.scores, key=reply.scores.__getitem__) in row["tags"])
        self._encoded[model].append(reply.model.name == "accurate")
        return milliseconds


def _race(
    calls: dict[str, Callable[[Any], float]], items: Sequence[Any], block: int = 10
) -> dict[str, list[float]]:
    for call in calls.values():
        call(items[0])
    return interleave(calls, items, block)


def _against(work: str, times: dict[str, list[float]], ours: str, texts: int = 1) -> Row:
    def each(who: str) -> str:
        return f"{short(1000 * np.median(times[who]) / texts)} µs"

    ratios = [
        f"{times_quicker(times[ours], times[peer])} {peer}'s speed ({each(peer)})"
        for peer in ("model2vec", "fastText")
        if peer in times
    ]
    return Row(work, "; ".join([f"{each(ours)} a text", *ratios]))


def _examples(lessons: Sequence[dict[str, Any]]) -> tuple[list[str], list[str]]:
    return [row["text"] for row in lessons], [row["tags"][0] for row in lessons]
