import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whytag.models.evidence import _find_spans, find_evidence
from whytag.models.papers.document import PaperDocument
from whytag.models.text.document import READ_WORDS, Document
from whytag.models.text.sentences import MAX_WORDS, split
from whytag.models.text.words import fold, scan_words
from whytag.models.text.zones import scan_zones

MAIL_LIKE = st.text("ab Z9.!?'-@>:\n\r\tİß\u0301’請求をコー😀मु", max_size=200) | st.text()


def sentences(text, body_start=0):
    return [" ".join(each.split()) for each in Document(text, body_start).sentence_texts()]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(MAIL_LIKE)
def test_spans_hold_their_words_and_each_word_lies_in_its_sentence(text):
    document = Document(text)
    assert [fold(text[start:end]) for start, end in document.word_spans] == document.words
    homes = document.sentences[document.sentence_of_word]
    assert (homes[:, 0] <= document.word_spans[:, 0]).all()
    assert (homes[:, 1] >= document.word_spans[:, 1]).all()
    assert set(document.sentence_of_word) == set(range(len(document.sentences)))
    assert [*map(len, document.sentence_texts())] == [b - a for a, b in document.sentences]


def test_a_hard_wrap_or_a_quote_mark_does_not_end_a_sentence():
    text = "> We have still not had any payment for the goods that\r\n> Mr. Li ordered. Why?\r\nNo."
    assert sentences(text) == [
        "We have still not had any payment for the goods that Mr. Li ordered.",
        "Why?",
        "No.",
    ]


def test_list_items_and_short_lines_are_sentences():
    text = "Hi Ana\nTo do:\n- buy milk\n- pay rent\n1. Call Ben\n\nthanks"
    assert sentences(text) == text.replace("\n\n", "\n").split("\n")


@pytest.mark.parametrize(
    "parts",
    [
        ["Ask Dr. J. Li of Acme Inc. about it, e.g. on Jan. 5.", "It is no. 3 in the U.S. list."],
        ["I said no.", "She said “Go!”", "(It was late.)", "We went... and came back"],
        ["Bitte z.B. Nr. 4 prüfen.", "Счёт оплачен?", "मुझे बिल भेजो।", "هل وصل؟", "Pay 1.50 now."],
    ],
)
def test_a_stop_ends_a_sentence_and_an_abbreviation_does_not(parts):
    assert sentences(" ".join(parts)) == parts


def test_an_ideographic_stop_needs_no_space():
    assert sentences("請求書です。「至急！」払って") == ["請求書です。", "「至急！」", "払って"]


def test_the_subject_is_one_sentence():
    assert sentences("Late. Again!\n\nSorry. Truly.", 14) == ["Late. Again!", "Sorry.", "Truly."]


def test_a_long_sentence_is_cut_and_loses_nothing():
    parts = sentences("word " * (2 * MAX_WORDS + 3))
    assert [len(part.split()) for part in parts] == [2 * MAX_WORDS // 3 + 1] * 3


def test_the_opening_ends_with_the_sentence_that_passes_the_limit():
    assert len(Document("One two three four five six seven. " * 300).opening) == READ_WORDS // 7 + 1


@pytest.mark.parametrize(("unit", "words"), [("a", 1), ("\n", 0), ("😀", 0), ("> ", 0)])
def test_a_million_characters_of_one_thing(unit, words):
    assert len(Document(unit * (1_000_000 // len(unit))).sentence_of_word) == words


def test_no_kind_of_text_has_a_loop_compiled_again():
    for text in ("", "a", "😀", "Straße\n\n> 請求書。\ud800"):
        for document in (Document(text), PaperDocument(text, len(text))):
            support = np.ones(2 * len(document.word_zones))[::2]
            find_evidence(document.word_spans, document.sentences, support)
    for loop in (scan_words, split, scan_zones, _find_spans):
        assert len(loop.signatures) == 1
