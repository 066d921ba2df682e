import re
import unicodedata

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from whytag.models.compiled import compiled
from whytag.models.text.document import Document
from whytag.models.text.words import MAX_MARKS, Words, find_inner_words, find_words, fold

compiled_inner_words = compiled(find_inner_words)

# The plain, slow definition. Stored models know words by it, and by `key`.
LETTER = r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}]]"
RUN = rf"{LETTER}[{LETTER}\p{{M}}\u200c]*+"
WORD = regex.compile(
    rf"{RUN}(?:[’'.@_-]{RUN})*+"
    r"|\p{Han}{1,4}+|\p{Hiragana}[\p{Hiragana}\p{M}]*+|\p{Katakana}[\p{Katakana}\p{M}ー]*+",
    regex.V1,
)
AWKWARD = (
    "aZ9 \n\0'’.@_-İßΣςǅéЖ\u0301\u0316\u200c請求𠮷をか\u3099コーﾞ각\u1100\u1161मु𐐀😀\ud800\U000e0100"
)


def key(word):
    total = sum(byte * 0x5851F42D4C957F2D**n for n, byte in enumerate(word.encode(), 1))
    return (total + 2**63) % 2**64 - 2**63


def assert_as_defined(text):
    words, spans, _ = find_words(text)
    found = list(WORD.finditer(text))
    assert spans.tolist() == [list(word.span()) for word in found]
    assert words.strings() == [fold(word[0]) for word in found]
    assert words.keys().tolist() == [key(fold(word[0])) for word in found]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't close PROJ-4471, Ana!", ["don't", "close", "proj-4471", "ana"]),
        ("Don’t mail ana@example.com.", ["don't", "mail", "ana@example.com"]),
        ("Cafe\u0301 STRAßE", ["café", "strasse"]),
        ("मुझे बिल भेजो", ["मुझे", "बिल", "भेजो"]),
        ("請求書をメールします", ["請求書", "を", "メール", "します"]),
        ("🎉 -- ?!", []),
    ],
)
def test_words(text, words):
    assert Document(text).words == words


@settings(derandomize=True, max_examples=1000, deadline=None)
@given(st.lists(st.sampled_from(AWKWARD), max_size=MAX_MARKS).map("".join) | st.text())
def test_words_spans_and_keys_are_as_defined(text):
    assert_as_defined(text)


def test_each_character_is_read_as_defined():
    ordinary = {"Cn", "Co", "Lo", "So"}
    for point in range(0x110000):
        if unicodedata.category(chr(point)) not in ordinary or point % 97 == 0:
            assert_as_defined(f"{chr(point)} E{chr(point)}")


def test_a_word_ends_where_it_would_have_too_many_marks():
    spans = Document("a" + "\u0301\u0316" * 500_000 + "b").word_spans
    assert spans.tolist() == [[0, 1 + MAX_MARKS], [1_000_001, 1_000_002]]


def test_only_equal_words_have_equal_keys():
    words = [f"{stem}{number}" for stem in ("", "proj-", "x" * 70, "請") for number in range(3000)]
    keys = Words.of(words * 2).keys().tolist()
    assert len(set(keys)) == len(words) and keys[: len(words)] == keys[len(words) :]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("aé9 '’.@_-", max_size=60) | st.just("a." * 20))
def test_inner_words_are_the_runs_of_up_to_three_parts(text):
    words, expected = find_words(text).words, []
    for index, word in enumerate(words.strings()):
        pieces = re.split("(['.@_-])", word, maxsplit=8)
        runs = [(at, at + size) for at in range(0, len(pieces), 2) for size in (1, 3, 5)]
        expected += [(index, "".join(pieces[a:b])) for a, b in runs if 1 < len(pieces) >= b]
    indexes, spans, keys = compiled_inner_words(words.letters, words.spans)
    inner = Words(words.letters, spans, keys)
    assert list(zip(indexes.tolist(), inner.strings(), strict=True)) == expected
    assert inner.keys().tolist() == [key(run) for _, run in expected]
