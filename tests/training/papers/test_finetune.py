"""The four networks, trained for real on a tiny backbone. All the mail is invented."""

import copy
import random
from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch
from pydantic import ValidationError

from tests.tiny import tiny_backbone
from whytag.models.artefact import SharedResources
from whytag.models.embeddings.transformer import run_directly
from whytag.models.errors import ModelError
from whytag.models.papers import finetuned
from whytag.models.text.document import Document
from whytag.training.context import TrainContext
from whytag.training.encoder.neural.backbone import load_backbone
from whytag.training.lesson import Lesson, Rationale
from whytag.training.papers.neural import acceptance, layers
from whytag.training.papers.neural.examples import Example, read_lesson, stakes
from whytag.training.papers.neural.finetune import train
from whytag.training.papers.neural.network import VARIANTS, Network, target_loss
from whytag.training.papers.neural.options import FineTuneOptions
from whytag.training.papers.targets import Targets

REASONS = {"billing": ["invoice", "overdue", "payment"], "travel": ["flight", "hotel", "ticket"]}
FILLER = ["lunch", "meeting", "team", "today", "monday", "friday", "report", "week", "office"]
LANGUAGE = SharedResources(encoder=None, vectors=None, device="cpu", threads=1)
COLD = {"warm_start": False, "layers": None, "learning_rate": 5e-3, "epochs": 4}


def mail(rng, *tags):
    """Sentences of filler, and for each tag one that holds its two highlighted words."""
    reasons = {tag: " ".join(rng.sample(REASONS[tag], 2)) for tag in tags}
    sentences = [" ".join(rng.sample(FILLER, 4)) for _ in range(2)]
    sentences += [f"{rng.choice(FILLER)} {reason}" for reason in reasons.values()]
    rng.shuffle(sentences)
    text = " ".join(f"The {sentence}." for sentence in sentences)
    spans = [Rationale(t, text.index(r), text.index(r) + len(r)) for t, r in reasons.items()]
    return Lesson(Document(text), frozenset(tags), rationales=tuple(spans))


def mails(seed, count, kinds=(["billing"], ["travel"])):
    rng = random.Random(seed)
    return [mail(rng, *tags) for _ in range(count) for tags in kinds]


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    return TrainContext(LANGUAGE, backbone=str(tiny_backbone(tmp_path_factory.mktemp("tiny"))))


@pytest.fixture(scope="module")
def files(context):
    return train("rb-wavg-bert", mails(0, 10), FineTuneOptions(), context)


@pytest.fixture(scope="module")
def model(files):
    return finetuned.load(files, LANGUAGE)


def fit(name, lessons, context, **options):
    return finetuned.load(train(name, lessons, FineTuneOptions(**options), context), LANGUAGE)


def predict(model, document):
    return model.predict([document], run_directly, True)[0]


def accuracy(model):
    unseen = mails(1, 10)
    return np.mean(
        [model.tags[predict(model, m.document).scores.argmax()] in m.tags for m in unseen]
    )


@pytest.mark.parametrize("name", VARIANTS)
def test_each_network_learns_from_heads_that_know_nothing(name, context):
    model = fit(name, mails(0, 25), context, **COLD)
    assert model.single_label
    assert accuracy(model) >= 0.95

    lesson = mails(2, 1)[0]
    reasons = predict(model, lesson.document).reasons
    assert reasons.attention.sum() == pytest.approx(1, abs=1e-5)
    assert (np.ptp(reasons.attention) > 1e-3) == ("wavg" in name)
    if name.startswith("rb-"):  # Nothing but Eq. 9 can have taught it the highlights.
        marked = np.isin(lesson.document.words, REASONS["billing"])
        assert reasons.rationale[marked].min() > 0.5 > reasons.rationale[~marked].max()
    else:
        assert reasons.rationale is None


def test_the_default_settings_learn_the_tags_and_point_to_the_reason(model):
    assert accuracy(model) >= 0.95
    lesson = mails(2, 1)[1]
    document, (_, start, end) = lesson.document, lesson.rationales[0]
    reasons = predict(model, document).reasons
    first, last = document.sentences[reasons.attention.argmax()]
    assert first <= start < last
    assert reasons.evidence(model.tags.index("travel"))[0][:2] == (start, end)


def test_no_gradient_passes_through_the_sentence_weights(context):
    backbone = load_backbone(context.backbone)
    network = Network(backbone, VARIANTS["rb-wavg-bert"], 2, FineTuneOptions()).eval()
    for head in (network.text, network.token):
        torch.nn.init.normal_(head.weight)

    def gradients(lesson):
        batches = read_lesson(lesson, backbone.tokenizer, 64, torch.device("cpu"))
        example = Example(batches, torch.tensor([True, False]), torch.tensor([True, True]))
        states = [backbone.model(batch.ids, batch.mask)[0] for batch in batches]
        network.zero_grad()
        network.joint_loss(example, states, single_label=True).backward()
        return network.text.weight.grad, network.token.weight.grad

    highlighted = mails(0, 1)[0]
    text, token = gradients(replace(highlighted, rationales=()))
    assert text.any() and token is None
    assert gradients(highlighted)[1].any()


def test_mail_with_two_tags_or_none_gets_them(context):
    kinds = (["billing"], ["travel"], ["billing", "travel"], [])
    model = fit("rb-wavg-bert", mails(0, 15, kinds), context, learning_rate=3e-3)
    assert not model.single_label
    for lesson in mails(1, 2, kinds):
        scores = predict(model, lesson.document).scores
        assert {tag for tag, s in zip(model.tags, scores, strict=True) if s >= 0.5} == lesson.tags


def test_a_lesson_that_only_rejects_a_tag_says_nothing_of_the_others():
    logits = torch.ones(2, requires_grad=True)
    rejection = Lesson(Document("Lunch?"), frozenset(), frozenset({"billing"}), complete=False)
    stake = torch.from_numpy(stakes(Targets.of([*mails(0, 1), rejection]), taught=3)[-1])
    target_loss(logits, torch.zeros(2), stake, single_label=False).backward()
    assert logits.grad[0] > 0 and logits.grad[1] == 0


def test_one_lesson_without_highlights_is_enough(context):
    lesson = replace(mails(0, 1)[0], rationales=())
    model = fit("rb-wavg-bert", [lesson], context, epochs=1)
    prediction = predict(model, lesson.document)
    assert prediction.scores[0] > 0.5
    assert prediction.reasons.rationale is None
    assert predict(model, Document("Could somebody water the plants?")).scores[0] < 0.5


def test_the_seed_decides_the_model_whether_or_not_the_frozen_layers_are_kept(context, monkeypatch):
    def scores(seed):
        model = fit("avg-bert", mails(0, 3), context, layers=1, learning_rate=1e-2, seed=seed)
        return predict(model, mails(1, 1)[0].document).scores.tolist()

    kept = scores(0)
    monkeypatch.setattr(layers, "CACHE_BYTES", 0)
    assert scores(0) == kept != scores(1)


def test_progress_rises_and_may_cancel(context):
    shares = []

    def progress(share):
        shares.append(share)
        if share > 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        fit("avg-bert", mails(0, 3), replace(context, progress=progress))
    assert shares == sorted(set(shares)) and len(shares) > 6


def test_a_long_message_is_read_in_part_and_says_so(model):
    lesson = mails(1, 1)[0]
    assert not predict(model, lesson.document).truncated
    document = Document(f"{lesson.document.text} " * 2000)
    prediction = predict(model, document)
    assert prediction.truncated
    assert np.count_nonzero(prediction.reasons.attention) == 64
    assert len(prediction.reasons.attention) == len(prediction.reasons.sentences)
    assert len(prediction.reasons.support(0)) == len(document.words)


def test_a_message_without_words_has_finite_scores(model):
    assert predict(model, Document("🙂")).scores.tolist() == [0.5, 0.5]


def test_the_stored_model_has_a_graph_for_the_cpu_and_one_for_cuda(files, model):
    assert {name for name in files if name.endswith(".onnx")} == {"int8.onnx", "fp16.onnx"}
    assert model.transformer.precision == "int8"
    assert "Attention" in {n.op_type for n in onnx.load_from_string(files["fp16.onnx"]).graph.node}


def with_the_tags_swapped(graph):
    model = copy.deepcopy(graph)
    [head] = [tensor for tensor in model.graph.initializer if tensor.name == "text.weight"]
    head.CopyFrom(onnx.numpy_helper.from_array(-onnx.numpy_helper.to_array(head), head.name))
    return model


def test_an_export_that_disagrees_with_torch_is_refused(context, monkeypatch):
    export = acceptance.export
    monkeypatch.setattr(acceptance, "export", lambda *given: with_the_tags_swapped(export(*given)))
    with pytest.raises(ModelError, match="does not agree with torch"):
        fit("avg-bert", mails(0, 3), context)


def test_fp32_stands_in_for_a_smaller_graph_that_gives_other_tags(context, monkeypatch):
    convert = acceptance.convert
    monkeypatch.setattr(acceptance, "convert", lambda g, to: convert(with_the_tags_swapped(g), to))
    model = fit("rb-wavg-bert", mails(0, 10), context)
    assert model.transformer.precision == "fp32"
    assert accuracy(model) >= 0.95


def test_the_papers_settings_are_one_option_away_and_can_be_overridden(context):
    options = FineTuneOptions(paper=True)
    assert (options.learning_rate, options.epochs, options.max_pieces) == (5e-6, 10, 48)
    assert (
        accuracy(
            fit("rb-wavg-bert", mails(0, 20), context, paper=True, learning_rate=2e-3, epochs=4)
        )
        > 0.9
    )


@pytest.mark.parametrize(
    "options",
    [{"epochs": 0}, {"learning_rate": float("nan")}, {"backbone": "/etc"}, {"max_pieces": 512}],
)
def test_options_out_of_range_are_refused(options):
    with pytest.raises(ValidationError):
        FineTuneOptions(**options)


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has CUDA")
def test_training_on_cuda_without_it_is_refused(context):
    on_cuda = replace(context, resources=replace(LANGUAGE, device="cuda"))
    with pytest.raises(ModelError, match="Cannot train on CUDA"):
        fit("avg-bert", mails(0, 1), on_cuda)
