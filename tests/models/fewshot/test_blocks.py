"""What every block of features must do. A new one needs only its row in `CHANGES`."""

from dataclasses import replace

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from whytag.models.fewshot.blocks import BLOCKS
from whytag.models.fewshot.blocks.thread import ThreadBlock
from whytag.models.fewshot.config import Config
from whytag.models.text.document import Document
from whytag.training.fewshot.learner import Learner
from whytag.training.lesson import Lesson, Rationale

MAIL = Document(
    "Ladders\n\nZyxcorp has sent the invoice.",
    body_start=9,
    sender="tom@a.example",
    list_id="news.a.example",
    recipients=("ana@b.example",),
    thread="1@a.example",
)
# For each block, what makes a mail share none of its features with MAIL.
CHANGES = {
    "words": {"text": "Weather\n\nRain all day."},
    "subject": {"text": "Weather\n\nZyxcorp has sent the invoice."},
    "names": {"text": "Ladders\n\nQwilfex has sent the invoice."},
    "ngrams": {"text": "Weather\n\nRain all day."},
    "sender": {"sender": "bo@a.example"},
    "participants": {"sender": "bo@c.example", "recipients": ("cy@d.example",)},
    "list": {"list_id": "other.a.example"},
    "thread": {"thread": "2@a.example"},
}
every_block = pytest.mark.parametrize("name", [block.name for block in BLOCKS])


@numba.njit
def entries_of(scored):
    return scored.value.features.entries


@pytest.fixture(scope="module")
def only(encoder, vectors):
    """A model of one block, which has been taught MAIL."""
    learner = Learner(encoder, vectors)
    lessons = [Lesson(MAIL, frozenset("a"), rationales=(Rationale("a", 9, 16),))]
    lessons += [Lesson(Document(text), frozenset("b")) for text in ("One", "Two", "Three")]
    tiers = {}
    for block in BLOCKS:
        learner.config = Config(
            fast={block.name: 1.0}, headers_despite_highlight=1, foreign_share=0
        )
        [tiers[block.name]] = learner.fast(lessons).tiers
    return tiers


def test_every_block_has_a_name_of_its_own_and_a_share():
    assert [*CHANGES] == [block.name for block in BLOCKS]
    assert {*CHANGES} <= Config().fast.keys() | Config().accurate.keys()


@every_block
def test_a_block_alone_carries_a_tag_to_mail_that_shares_it_and_to_no_other(only, name):
    raw, _ = only[name].score_all([MAIL, replace(MAIL, **CHANGES[name])])
    assert raw[0, 0] > 0.4
    assert raw[1, 0] == approx(0, abs=0.05)


@every_block
@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    text=st.text(max_size=60) | st.just(MAIL.text * 3),
    header=st.none() | st.text(max_size=12),
    recipients=st.lists(st.emails(), max_size=3, unique=True),
)
def test_a_block_is_finite_at_most_of_unit_length_and_its_own(only, name, text, header, recipients):
    document = Document(text, len(text) // 3, header, header, tuple(recipients), header)
    raw, _, scored = only[name].score(document)
    entries = entries_of(scored)
    assert {BLOCKS[block].name for block in entries.blocks} <= {name}
    assert np.linalg.norm(entries.values) <= 1.001
    assert only[name].score_all([document])[0] == approx(raw, abs=1e-6)


@pytest.mark.parametrize(
    "subject", ["Ladders", "RE: ladders", "AW: Fwd:Re[2]:  Ladders ", "回复：Ladders"]
)
def test_without_a_thread_the_subject_stands_in(subject):
    document = Document(f"{subject}\n\nHello", len(subject) + 2)
    assert ThreadBlock().facts(document) == [("thread", "ladders")]
