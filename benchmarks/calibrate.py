"""Fit training/constants.json on the dev splits, and check it on each set left out of the fit.

python -m benchmarks.calibrate [--write]
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from benchmarks.data import Row, add_shared_argument, load_quality, to_document
from benchmarks.defaults import Defaults
from benchmarks.mailboxes import Mailbox, dev_mailboxes
from benchmarks.results import markdown_table
from models.fast import places_in
from training.evaluation import calibration_error

MODELS = ("fast", "accurate")
_SHRINKAGE = 1e-3
_MESSAGES_FOR_WORDS = 20
# What an error weighs, beside a wrong tag on mail that deserves another. People with a small
# mailbox expect to see their tags given, and on mail with several tags F1 peaks below a half.
_MISS_COSTS = {"everyday": 3.0, "enron": 1.8}
_MISS_COSTS_OF_ONLY_TAG = {"fast": 4.5, "accurate": 3.0}
_STRAY_COSTS = {"newsgroups": 1.35, "everyday": 1.3}


class Sample(NamedTuple):
    """What one model made of one mailbox."""

    model: str
    mailbox: Mailbox
    traits: np.ndarray
    scores: np.ndarray
    """[2, messages, tags]: what the two curves are applied to."""
    true: np.ndarray
    word_features: list[np.ndarray]
    highlighted: list[np.ndarray]


def sample(defaults: Defaults, mailbox: Mailbox) -> dict[str, Sample]:
    fast, accurate = defaults.fit(mailbox.lessons)
    documents = [to_document(row) for row in mailbox.asked]
    scores: dict[str, list] = {model: [] for model in MODELS}
    features: dict[str, list] = {model: [] for model in MODELS}
    highlighted = []
    for row, document in zip(mailbox.asked, documents, strict=True):
        reading = fast.read(document)
        judged = len(highlighted) < _MESSAGES_FOR_WORDS and _shows_highlights(row)
        passage = accurate.reader.read(document, defaults.run, judged)
        scores["fast"].append(reading.scores)
        scores["accurate"].append(accurate.scores(passage, reading))
        if judged:
            given, places = fast.probabilities(reading), places_in(reading.bag, document)
            features["fast"].append(fast.word_features(reading, given, places).T)
            given = accurate.probabilities(passage, reading)
            features["accurate"].append(accurate.word_features(document, passage, reading, given).T)
            highlighted.append(np.zeros(len(document.words), bool))
            for span in row["rationales"]:
                highlighted[-1][document.words_within(span["start"], span["end"])] = True
    true = np.array([[tag in row["tags"] for tag in fast.tags] for row in mailbox.asked])
    return {
        name: Sample(
            name,
            mailbox,
            model.calibration.traits,
            np.stack([*map(model.calibration.conditions, scores[name])], axis=1),
            true,
            features[name],
            highlighted,
        )
        for name, model in zip(MODELS, (fast, accurate), strict=True)
    }


def _shows_highlights(row: Row) -> bool:
    """A row has highlights, or would have some if it deserved a tag."""
    return "rationales" in row and (bool(row["rationales"]) or not row["tags"])


def curves(each: Sample, constants: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """models.calibration for many messages: both conditions' probabilities, and their slopes."""
    placed = (constants @ each.traits.T)[:, None]
    return expit(placed[:2] + np.exp(placed[2:]) * each.scores), np.exp(placed[2:])


def fit_tags(samples: Sequence[Sample]) -> np.ndarray:
    """By log loss. Each kind of mailbox weighs the same, however many episodes it has."""
    episodes = Counter(each.mailbox.kind for each in samples)
    weights = []
    for each in samples:
        source, tagged = each.mailbox.source, each.true.any(axis=1, keepdims=True)
        wrong = np.where(tagged, 1.0, _STRAY_COSTS.get(source, 1))
        costs = np.where(each.true, _MISS_COSTS.get(source, 1), wrong)
        if source == "everyday":
            costs *= np.maximum(each.true.sum(axis=1, keepdims=True), 1)  # Two topics count double.
        if len(each.traits) == 1:
            costs = np.where(each.true, _MISS_COSTS_OF_ONLY_TAG[each.model], 1)
        weights.append(costs / costs.sum() * len(each.traits) ** 0.5 / episodes[each.mailbox.kind])
    # The optimiser works on standardised traits, so that one shrinkage suits them all.
    traits = np.concatenate([each.traits for each in samples])[:, 1:]
    standardise = np.diag([1, *1 / (traits.std(axis=0) + 1e-6)])
    standardise[1:, 0] = -traits.mean(axis=0) * standardise.diagonal()[1:]
    shrinkage = _SHRINKAGE * len(episodes) * (np.arange(len(standardise)) > 0)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        free = flat.reshape(4, -1)
        total, gradient = (shrinkage * free**2).sum(), np.zeros_like(free)
        for each, weight in zip(samples, weights, strict=True):
            met, slopes = curves(each, free @ standardise)
            both = np.clip(met[0] * met[1], 1e-9, 1 - 1e-9)
            total -= (weight * np.log(np.where(each.true, both, 1 - both))).sum()
            pull = weight * (both - each.true) / (1 - both) * (1 - met)
            gradient += np.concatenate([pull, pull * slopes * each.scores]).sum(1) @ each.traits
        return total, (gradient @ standardise.T + 2 * shrinkage * free).ravel()

    start = np.zeros((4, len(standardise)))
    start[:, 0] = -2, 0.5, 2.5, 2
    best = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
    return best.x.reshape(4, -1) @ standardise


def fit_words(samples: Sequence[Sample]) -> np.ndarray:
    """By log loss, with each set weighing the same."""
    pairs = [
        (features, flags, each.mailbox.source)
        for each in samples
        for features, flags in zip(each.word_features, each.highlighted, strict=True)
    ]
    sources = np.repeat([source for *_, source in pairs], [len(flags) for _, flags, _ in pairs])
    _, which, sizes = np.unique(sources, return_inverse=True, return_counts=True)
    features, flags = (np.concatenate([pair[part] for pair in pairs]) for part in (0, 1))
    regression = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    return regression.fit(features, flags, sizes.mean() / sizes[which]).coef_[0]


def fit(samples: Sequence[Sample]) -> dict[str, np.ndarray]:
    return {"tags": fit_tags(samples), "bounds": bounds(samples), "words": fit_words(samples)}


def bounds(samples: Sequence[Sample]) -> np.ndarray:
    return np.percentile(np.concatenate([each.traits for each in samples]), [0, 100], axis=0)


def figures(samples: Sequence[Sample], constants: np.ndarray, limits: np.ndarray) -> str:
    """Mean F1 and calibration error of the best score, in percent."""
    found = []
    for each in samples:
        scores = curves(each._replace(traits=each.traits.clip(*limits)), constants)[0].prod(axis=0)
        given, right = scores >= 0.5, each.true[np.arange(len(scores)), scores.argmax(axis=1)]
        f1 = 2 * (given & each.true).sum() / (given.sum() + each.true.sum())
        found.append((f1, calibration_error(scores.max(axis=1), right)))
    return "{:.1f} / {:.1f}".format(*100 * np.mean(found, axis=0))


def check(samples: Sequence[Sample]) -> Iterator[list[str]]:
    """Each set's figures with the constants of all sets, and with those of only the others."""
    of_all = fit_tags(samples), bounds(samples)
    for source in dict.fromkeys(each.mailbox.source for each in samples):
        own = [each for each in samples if each.mailbox.source == source]
        others = [each for each in samples if each.mailbox.source != source]
        yield [source, figures(own, *of_all), figures(own, fit_tags(others), bounds(others))]


def write(fitted: dict[str, dict[str, np.ndarray]]) -> None:
    text = json.dumps(fitted, default=lambda array: array.astype(float).round(2).tolist())
    Path("training/constants.json").write_text(text.replace("], ", "],\n ") + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace training/constants.json")
    add_shared_argument(parser)
    args = parser.parse_args()
    defaults = Defaults()
    sampled = [sample(defaults, each) for each in dev_mailboxes(load_quality(args.shared))]
    by_model = {model: [each[model] for each in sampled] for model in MODELS}
    if args.write:
        write({model: fit(samples) for model, samples in by_model.items()})
    rows = [[model, *row] for model, samples in by_model.items() for row in check(samples)]
    print(markdown_table(["model", "set", "F1 / ECE, in the fit", "left out of it"], rows))


if __name__ == "__main__":
    main()
