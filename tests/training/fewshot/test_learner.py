import random
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from pytest import approx

from benchmarks import everyday
from benchmarks.data import to_document, to_lesson
from tests.e2e.scenarios.learning_cases import bills, trips
from tests.lessons import A_BILL, A_TRIP, BILLING, LESSONS, LUNCH, lesson
from whytag.models.embeddings.transformer import run_directly
from whytag.models.text.document import Document
from whytag.training.fewshot.learner import Learner, describe
from whytag.training.lesson import Lesson


@pytest.fixture(scope="module")
def learner(encoder, vectors):
    return Learner(encoder, vectors)


@pytest.fixture(scope="module", params=["fast", "accurate"])
def fit(request, learner):
    encode = cache(lambda each: learner.encode(each, run_directly))

    def accurate(lessons):
        return learner.accurate(lessons, encode)

    return learner.fast if request.param == "fast" else accurate


def scores(model, document):
    predicted = model.predict([document], run_directly, False)[0].scores.tolist()
    return dict(zip(model.tags, predicted, strict=True))


def renamed(each, names):
    rationales = tuple(span._replace(tag=names[span.tag]) for span in each.rationales)
    return replace(each, tags=frozenset(map(names.get, each.tags)), rationales=rationales)


@pytest.mark.parametrize(
    "lessons",
    [[], [lesson("Hello")], [lesson("", "a")], [lesson("Hi [😀]", "a"), lesson("[the]", "b")]],
    ids=["none", "untagged", "empty", "wordless highlights"],
)
@pytest.mark.parametrize("text", ["", "😀", "Pay now.\n> Why?\n-- \nAna"])
def test_lessons_that_teach_nothing_give_a_model_that_answers(fit, lessons, text):
    model, document = fit(lessons), Document(text)
    prediction = model.predict([document], run_directly, True)[0]
    assert prediction.scores.shape == (len(model.tags),)
    assert (prediction.scores < 0.5).all()
    assert prediction.reasons.attention.sum() == approx(1 if document.words else 0)
    assert np.isfinite(prediction.reasons.rationale).sum() == len(document.words)


def test_a_large_mailbox_ignores_order_repeats_and_tag_ids(learner):
    lessons = [lesson(text, "a") for text in bills(240)] + [lesson(t, "b") for t in trips(240)]
    names = {"a": "z", "b": "y"}
    others = [renamed(each, names) for each in lessons + lessons[:50]]
    random.Random(0).shuffle(others)
    mixed = Document("The hotel sent its bill.")
    first, second = scores(learner.fast(lessons), mixed), scores(learner.fast(others), mixed)
    assert {names[tag]: score for tag, score in first.items()} == approx(second, abs=1e-4)


def test_a_batch_scores_as_each_message_does_with_its_reasons(fit):
    headed = Document(
        "Re: Rome\n\nIs it booked?\n> Pay.", 10, "a@x.org", "l.x.org", ("b@y.org",), "1@x"
    )
    model = fit([*LESSONS, Lesson(headed, frozenset(["travel"]))])
    unfolded = Document("Die Straße: invoice overdue, cafe\u0301.")
    documents = [A_BILL, headed, Document(""), unfolded, LESSONS[0].document] * 14
    alone = [model.predict([each], run_directly, True)[0].scores for each in documents[:5]]
    assert model.scores(documents, run_directly) == approx(np.array(alone * 14), abs=1e-5)


def dated(days, text, tag):
    document = Document(text, sender="tom@example.com")
    return Lesson(document, frozenset([tag]), time=days * 86_400.0)


@pytest.mark.parametrize("newer", ["a", "b"])
def test_recent_lessons_count_for_more(learner, newer):
    texts = {"a": ["Apples", "Pears", "Plums"], "b": ["Trains", "Ships", "Cars"]}
    lessons = [
        dated(90 * (tag == newer), f"{text} {number}", tag)
        for tag in texts
        for text in texts[tag]
        for number in range(10)
    ]
    found = scores(learner.fast(lessons), Document("Any news?", sender="tom@example.com"))
    assert found[newer] > 2 * min(found.values())


def test_a_few_examples_keep_their_tag_however_old_they_are(learner):
    lessons = [replace(each, time=0.0 if each in BILLING else 4e7) for each in LESSONS]
    assert scores(learner.fast(lessons), A_BILL) == approx(
        scores(learner.fast(LESSONS), A_BILL), abs=0.15
    )


def test_three_lessons_find_no_less_than_one_and_stray_no_more(fit):
    def shares(shots):
        """Of the mail that deserves the tag, and of the rest, how much gets it."""
        found = {True: [], False: []}
        for seed in range(12):
            taught, asked = everyday.episode("test", 1, shots, seed)
            [tag] = taught[0]["tags"]
            model = fit([*map(to_lesson, taught), describe(tag, tag, None)])
            given = model.scores([*map(to_document, asked)], run_directly)[:, 0] >= 0.5
            for row, is_given in zip(asked, given, strict=True):
                found[bool(row["tags"])].append(is_given)
        return np.mean(found[True]), np.mean(found[False])

    (recall_of_one, stray_of_one), (recall, stray) = shares(1), shares(3)
    assert recall >= recall_of_one > 0.5
    assert stray <= stray_of_one + 0.02


def test_the_encoder_reads_a_small_tags_lessons_in_a_large_mailbox(learner):
    many = [lesson(f"Invoice {number} is due.", "billing") for number in range(3000)]
    few = [lesson(f"Parcel {number} has been shipped.", "shipping") for number in range(10)]
    assert {*few} <= {*learner.to_encode(many + few)}


def test_only_the_differences_between_dates_matter(learner):
    lessons = [replace(each, time=at * 86_400.0) for at, each in enumerate(LESSONS)]
    later = [replace(each, time=each.time + 1e9) for each in lessons]
    assert scores(learner.fast(later), A_BILL) == approx(scores(learner.fast(lessons), A_BILL))


def test_a_thousand_tags(learner):
    lessons = [lesson(f"An update on [PROJ-{n}] is ready.", f"tag {n}") for n in range(999)]
    model = learner.fast([*lessons, *BILLING])
    for document, tag in ((Document("Who owns PROJ-417?"), "tag 417"), (A_BILL, "billing")):
        assert [each for each, score in scores(model, document).items() if score >= 0.5] == [tag]


def test_rejecting_one_tag_says_nothing_of_the_others(fit):
    text = "Your flight and hotel in Vienna are confirmed."
    silent = lesson(text, not_tags=frozenset(["billing"]), complete=False)
    before, after, after_none = (
        scores(fit(LESSONS + more), A_TRIP)["travel"] for more in ([], [silent], [lesson(text)])
    )
    assert before - after < (before - after_none) / 4
    assert after_none < before


def test_a_rejection_weighs_more_than_not_listing_the_tag(fit):
    text = "We have not received payment of your parking fine."
    unlisted, rejecting = lesson(text), lesson(text, not_tags=frozenset(["billing"]))
    after = [scores(fit([*LESSONS, each]), A_BILL)["billing"] for each in (unlisted, rejecting)]
    assert after[1] < after[0]


def test_a_name_alone_starts_a_tag(fit):
    model = fit([describe("a", "Work/Invoices", None), describe("b", "flightBookings", None)])
    assert scores(model, A_BILL)["a"] > 0.5 > scores(model, A_BILL)["b"]
    assert scores(model, A_TRIP)["b"] > 0.5 > max(scores(model, LUNCH).values())


def test_the_reasons_lie_on_the_words_that_decide(fit):
    model = fit(LESSONS)
    reasons = model.predict([A_BILL], run_directly, True)[0].reasons
    assert reasons.attention.argmax() == A_BILL.sentence_of_word[reasons.rationale.argmax()] == 1
    rest = A_BILL.text
    for start, end, _ in reasons.evidence(model.tags.index("billing")):
        rest = rest[:start] + " " * (end - start) + rest[end:]
    assert scores(model, Document(rest))["billing"] < scores(model, A_BILL)["billing"] - 0.3


def test_a_name_counts_and_is_cited_only_where_it_is_heeded(fit):
    reply = "I have looked at it and will answer you next week."
    model = fit([*BILLING, lesson(f"{reply}\n-- \nAna\n[Zorblatt]", "firm")])
    signed = Document("That is fine by me, so go ahead.\n> Is Zorblatt in?\n-- \nBen\nZorblatt")
    assert scores(model, signed)["firm"] > 0.5

    model = fit([lesson("Where is [PROJ-77]?", "billing"), *LESSONS])
    quoting = Document(f"{A_BILL.text}\n> What about PROJ-77?")
    support = model.predict([quoting], run_directly, True)[0].reasons.support(
        model.tags.index("billing")
    )
    assert support[-1] < 0.5


def test_a_highlighted_amount_is_no_name(fit):
    model = fit([*LESSONS, lesson("You owe us $[500] for the work.", "billing")])
    assert scores(model, Document("The hotel has 500 rooms."))["billing"] < 0.5


def test_a_highlight_in_a_repeated_sentence_counts(fit):
    repeated = lesson("The invoice is overdue.\n\nHello Ana. [The invoice is overdue.]", "a")
    assert scores(fit([repeated]), A_BILL)["a"] > 0.5


def test_a_tag_whose_highlight_follows_many_others_is_learned(fit):
    many = lesson("[invoice] " * 70 + ". [Your flight is booked].", "billing", "travel")
    *bills_, trip = many.rationales
    spans = (*(span._replace(tag="billing") for span in bills_), trip._replace(tag="travel"))
    model = fit([*BILLING, replace(many, rationales=spans)])
    assert scores(model, A_TRIP)["travel"] > 0.5


def test_an_encoding_is_keyed_by_text_and_spans_but_not_by_tags(learner):
    def key(marked, tag):
        return learner.encoding_key(lesson(marked, tag))

    assert key("Pay [now].", "a") == key("Pay [now].", "b")
    assert len({key("Pay [now].", "a"), key("[Pay] now.", "a"), key("Pay [Now].", "a")}) == 3


def test_many_recipients_that_bring_a_tag_together_have_a_cue(learner):
    team = tuple(f"member{at}@corp.example" for at in range(30))
    taught = replace(lesson("", "team"), document=Document("Minutes attached.", recipients=team))
    model = learner.fast([taught, lesson("Your flight is booked.", "travel")])
    [prediction] = model.predict([Document("Hello there.", recipients=team)], run_directly, True)
    column = model.tags.index("team")
    assert prediction.scores[column] > 0.5
    assert [cue.kind for cue in prediction.reasons.cues(column)] == ["recipient"]
