"""Split mail into sentences, through its hard wraps, lists and quote marks."""

import re
from itertools import pairwise

import numpy as np
import sentencex

from models.arrays import Ints

VERSION = 1
"""Raise it whenever a text would be split differently: stored encodings are keyed by it."""

MAX_WORDS = 60
_SHORT_LINE = 45
_WINDOW = 10_000

_LINE = re.compile(r"^([ \t>|:]*+)(\S[^\n]*+)", re.MULTILINE)
_QUOTE_MARKS = re.compile(r"\n[ \t]*+[>|:][ \t>|:]*+")
# Most of mail's blocks are one line, with no need for sentencex.
_INNER_STOP = re.compile(r"[.!?\x80-\U0010ffff]\s*+\S")
_NEW_ITEM = re.compile(r"[-*•·–o][ \t]|\(?(?:\d\d?|[a-z])[.)][ \t]|[-_=*]{3}|[A-Z][\w-]{1,15}:\s")


def unwrap(text: str) -> str:
    """Turn line ends and quote marks into spaces, so that every offset stays as it was."""
    blanked = _QUOTE_MARKS.sub(lambda marks: " " * len(marks[0]), "\n" + text)
    return blanked[1:].replace("\n", " ").replace("\r", " ")


def split_sentences(text: str, body_start: int, word_spans: Ints) -> Ints:
    """Each sentence's start and end. Every word is in one; a stretch without words is in none."""
    flat = unwrap(text)
    blocks = sorted({0, body_start, len(text), *_hard_breaks(text)})
    cuts = set(blocks)
    for start, end in pairwise(blocks):
        if start >= body_start and _INNER_STOP.search(flat, start, end):
            cuts.update(_full_stops(flat, start, end))
    spans = []
    for start, end in _stretches_with_words(np.array(sorted(cuts)), word_spans):
        sentence = flat[start:end]
        spans.append((end - len(sentence.lstrip()), start + len(sentence.rstrip())))
    return np.array(spans, np.int64).reshape(-1, 2)


def _hard_breaks(text: str) -> list[int]:
    """The starts of the lines that do not merely continue the line above."""
    breaks = []
    last_end, last_depth, last_length = 0, 0, 0
    for line in _LINE.finditer(text):
        marks, content = line.groups()
        depth = marks.count(">")
        if (
            line.start() > last_end + 1
            or depth != last_depth
            or (last_length < _SHORT_LINE and not content[0].islower())
            or _NEW_ITEM.match(content)
        ):
            breaks.append(line.start())
        last_end, last_depth, last_length = line.end(), depth, len(content)
    return breaks


def _full_stops(flat: str, start: int, end: int) -> list[int]:
    """Where sentences end inside a block. Windows keep sentencex's time linear."""
    return [
        at + sentence["end_index"]
        for at in range(start, end, _WINDOW)
        for sentence in sentencex.get_sentence_boundaries("en", flat[at : min(at + _WINDOW, end)])
        if not sentence["text"].strip(" .").isdigit()  # A list's "1." belongs to its item.
    ]


def _stretches_with_words(cuts: Ints, word_spans: Ints) -> list[tuple[int, int]]:
    """The stretches between the cuts that hold words, with long ones cut into even parts."""
    starts, ends = word_spans.T
    words_before = starts.searchsorted(cuts)
    between_words = words_before == ends.searchsorted(cuts, "right")
    edges = zip(cuts[between_words].tolist(), words_before[between_words].tolist(), strict=True)
    stretches: list[tuple[int, int]] = []
    for (start, first), (end, last) in pairwise(edges):
        if last > first:
            parts = -((first - last) // MAX_WORDS)
            inner = [int(starts[first + (last - first) * n // parts]) for n in range(1, parts)]
            stretches += pairwise([start, *inner, end])
    return stretches
