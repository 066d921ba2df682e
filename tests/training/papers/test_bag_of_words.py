import numpy as np
import pytest
from pytest import approx

from tests.lessons import A_BILL, A_TRIP, BILLING, LESSONS, LUNCH, NAMES, lesson
from whytag.models.artefact import SharedResources
from whytag.models.embeddings.transformer import run_directly
from whytag.models.loading import load
from whytag.models.papers import bag_of_words
from whytag.models.papers.bag_of_words import (
    adjusted,
    prototype,
    rationale_bias,
    rationale_similarity,
    text_embedding,
)
from whytag.models.text.document import Document
from whytag.training.context import TrainContext
from whytag.training.papers.bag_of_words import nearest_prototype
from whytag.training.registry import train

AXES = np.eye(3, dtype=np.float32)


@pytest.fixture
def learn(encoder, vectors):
    resources = SharedResources(encoder, vectors)

    def learn(lessons, name="rb-bow-proto", **options):
        model = load(train(name, lessons, NAMES, options, TrainContext(resources)), resources)
        return lambda document: model.predict([document], run_directly, True)[0]

    return learn


def test_a_text_is_the_normalised_weighted_average_of_its_words():
    assert text_embedding(np.array([6, 8, 0]), AXES) == approx([0.6, 0.8, 0])


def test_a_prototype_is_the_normalised_centroid():
    assert prototype(AXES[[0, 0, 0, 1, 1, 1, 1]]) == approx([0.6, 0.8, 0])


def test_a_word_is_weighted_by_its_nearest_rationale_prototype():
    similarity = rationale_similarity(AXES, np.array([[0.6, 0.8, 0], [1, 0, 0]]))
    assert similarity == approx([1, 0.8, 0])
    assert rationale_bias(similarity, 6) == approx(np.exp(similarity) ** 6)
    assert rationale_bias(similarity, 0) == approx([1, 1, 1])


def test_the_adjustment_takes_away_what_all_lessons_share():
    rationales = np.array([[0.6, 0.8, 0]])
    assert adjusted(rationales, AXES[[1, 1]])[0] == approx(np.array([3, -1, 0]) / np.sqrt(10))


def test_the_nearest_prototype_wins_however_many_lessons_the_other_has():
    weights, bias = nearest_prototype(AXES[[0, 0, 0, 1]], np.eye(2, dtype=bool)[[0, 0, 0, 1]])
    assert np.array([0.6, 0.8, 0]) @ weights.T + bias == approx([0.6, 0.8])


def test_highlights_decide_where_the_other_words_mislead(learn):
    lessons = [
        lesson("The [invoice payment] concerns football, tennis, golf and rugby.", "billing"),
        lesson("The [airport flight] concerns apples, pears, plums and grapes.", "travel"),
    ]
    mail = Document("An invoice for apples, pears and plums.")
    assert learn(lessons)(mail).scores.argmax() == 0
    assert learn(lessons, "bow-proto")(mail).scores.argmax() == 1


def test_without_highlights_or_with_alpha_zero_the_bias_is_flat(learn):
    plain = [lesson(each.document.text, *each.tags) for each in LESSONS]
    flat = learn(LESSONS, "bow-proto")(A_BILL).scores
    assert learn(LESSONS, alpha=0)(A_BILL).scores == approx(flat)
    assert learn(plain)(A_BILL).scores == approx(flat)
    assert learn(plain)(A_BILL).reasons.rationale is None


def test_the_reasons_point_at_words_like_the_highlighted_ones(learn):
    reasons = learn(LESSONS)(A_BILL).reasons
    start, end, _ = reasons.evidence(0)[0]
    assert reasons.attention.argmax() == 1
    assert A_BILL.words[reasons.rationale.argmax()] in ("payment", "invoice")
    assert "invoice" in A_BILL.text[start:end]


def test_rationale_probabilities_add_up_to_about_what_was_highlighted(learn):
    predict = learn(LESSONS)
    expected = sum(predict(each.document).reasons.rationale.sum() for each in LESSONS)
    marked = [each.document.text[a:b] for each in LESSONS for _, a, b in each.rationales]
    assert expected == approx(len(" ".join(marked).split()), rel=0.05)


@pytest.mark.parametrize("name", ["rb-bow-proto", "rb-bow-svm"])
def test_one_lesson_tags_its_kind_and_nothing_else(learn, name):
    predict = learn(BILLING[:1], name)
    assert predict(A_BILL).scores[0] > 0.5
    assert max(predict(A_TRIP).scores[0], predict(LUNCH).scores[0]) < 0.5


def test_a_mail_can_have_both_tags_where_a_lesson_had(learn):
    both = lesson("The [invoice] for your flight and hotel is overdue.", "billing", "travel")
    predict = learn([*LESSONS, both])
    assert (
        predict(Document("Please pay the invoice for the hotel and flight.")).scores > 0.5
    ).all()
    assert (predict(LUNCH).scores < 0.5).all()


def test_rejecting_one_tag_says_nothing_of_the_others(learn):
    text = A_TRIP.text
    rejected = lesson(text, not_tags=frozenset({"billing"}), complete=False)
    assert (
        learn([*LESSONS, rejected])(A_TRIP).scores[1]
        > learn([*LESSONS, lesson(text)])(A_TRIP).scores[1]
    )


def test_lessons_and_highlights_without_content_words_do_no_harm(learn):
    predict = learn([*LESSONS, lesson("[It is] so.", "billing"), lesson("[🙂]", "travel")])
    assert predict(A_BILL).scores.argmax() == 0
    assert np.isfinite(learn([lesson("[🙂]", "travel")])(A_BILL).scores).all()


def test_words_past_the_limit_are_reported_as_unread(learn, monkeypatch):
    predict = learn(LESSONS)
    monkeypatch.setattr(bag_of_words, "READ_WORDS", 8)
    prediction = predict(A_BILL)
    assert prediction.truncated
    assert len(prediction.reasons.rationale) == len(A_BILL.words)
    assert prediction.reasons.attention[-1] == 0
