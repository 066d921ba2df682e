"""Fit the calibrator and the highlighter on the dev splits, and check each set left out of the fit.

python -m benchmarks.calibrate [--write]
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from benchmarks.data import Row, add_shared_argument, to_document
from benchmarks.defaults import MODELS, Defaults
from benchmarks.mailboxes import Episodes, Mailbox
from benchmarks.results import markdown_table
from whytag.models.fewshot.calibration import INPUTS, inputs_of
from whytag.models.fewshot.model import FewShotModel
from whytag.training.evaluation.cross_validation import calibration_error
from whytag.training.fewshot.calibration import CONSTANTS, RISING, Record, coefficients_of

_MESSAGES_FOR_WORDS = 10
# A mailbox weighs 1; foreign mail less, and more if it is like a real one or of a rare kind.
_WEIGHTS = {"everyday": 3.0, "german": 0.5, "japanese": 0.5, "enron": 4.0, "unlike": 6.0}
_WEIGHTS |= {"newsgroups": 5.0, "imdb": 8.0, "asrs": 8.0, "tickets": 6.0, "folders": 5.0}
# What a message that deserves no tag weighs, at so many lessons a tag.
_LESSONS = 0, 1, 5, 20
_ONE_TAG = {"fast": (1.3, 0.6, 0.85, 1.0), "accurate": (1.5, 0.7, 0.8, 0.8)}
_SEVERAL_TAGS = {"fast": (0.5, 0.5, 0.75, 4.5), "accurate": (0.7, 0.7, 1.15, 4.5)}
_OF_NEW_FOLDERS = 0.8
"""A replay meets a new folder's mail many times untaught, where its owner teaches the first."""
_PENALTY, _WORDS_PENALTY = 0.015, 0.01
_STEPS, _FURTHER_STEPS, _STEP_SHARES = 40, 8, (1, 0.3, 0.1, 0.03, 0.01)


class Sample(NamedTuple):
    """What one model made of one mailbox."""

    mailbox: Mailbox
    tags: Sequence[str]
    record: Record
    inputs: np.ndarray
    """[tags, messages, inputs]"""
    true: np.ndarray
    """[tags, messages]"""
    weights: np.ndarray
    """[messages]"""
    words: list[tuple[np.ndarray, np.ndarray]]
    """Of some messages, the highlighter's inputs and whether each word was highlighted."""

    @property
    def features(self) -> np.ndarray:
        """[tags, features]"""
        return np.stack([*self.record.features.values()], axis=1)

    def scores(self, matrix: np.ndarray) -> np.ndarray:
        """[tags, messages], under coefficients of [features, inputs]."""
        return expit(self.logits(matrix))

    def logits(self, matrix: np.ndarray) -> np.ndarray:
        return (self.inputs @ coefficients_of(self.features @ matrix)[..., None])[..., 0]


def sample(defaults: Defaults, mailbox: Mailbox, name: str, with_words: bool = True) -> Sample:
    model, record = defaults.fit(mailbox.lessons, name)
    raw, notes = defaults.raw_scores(model, [*map(to_document, mailbox.asked)])
    inputs = inputs_of(record.competition, raw, notes).transpose(1, 0, 2).copy()
    true = np.array([[tag in row["tags"] for row in mailbox.asked] for tag in model.tags])
    words = []
    if with_words and record.features["highlighted"].any():
        shown = [*filter(_shows_highlights, mailbox.asked)][:_MESSAGES_FOR_WORDS]
        words = [_words(defaults, model, row) for row in shown]
    weights = _message_weights(name, mailbox, record, true)
    return Sample(mailbox, model.tags, record, inputs, true, weights, words)


def _shows_highlights(row: Row) -> bool:
    """A row has highlights, or would have some if it deserved a tag."""
    return "rationales" in row and (bool(row["rationales"]) or not row["tags"])


def _words(defaults: Defaults, model: FewShotModel, row: Row) -> tuple[np.ndarray, np.ndarray]:
    document = to_document(row)
    [(raw, notes, explanation)] = model.judge_all([document], defaults.run)
    [scores] = model.calibrated([document], raw, notes)
    flags = np.zeros(len(document.word_spans), bool)
    for span in row["rationales"]:
        flags[document.words_within(span["start"], span["end"])] = True
    signals = explanation.signals(model.tags[scores.argmax()])
    return model.highlighter.inputs(signals, scores.max()), flags


def fit_tags(samples: Sequence[Sample], start: np.ndarray | None = None) -> np.ndarray:
    """[features, inputs], by the Gauss-Newton method on the log loss."""
    matrix = _first_guess(len(samples[0].record.features)) if start is None else start
    loss = _loss(samples, matrix)
    for _ in range(_STEPS if start is None else _FURTHER_STEPS):
        step = _step(samples, matrix)
        for share in _STEP_SHARES:
            if (next_loss := _loss(samples, matrix - share * step)) < loss:
                matrix, loss = matrix - share * step, next_loss
                break
    return matrix.round(3)


def _first_guess(features: int) -> np.ndarray:
    """With slopes well above 0, since one that is near 0 hardly moves again."""
    matrix = np.zeros((features, len(INPUTS)))
    matrix[0] = np.where(RISING, 4, 0)
    matrix[0, INPUTS.index("constant")] = -3
    return matrix


def _loss(samples: Sequence[Sample], matrix: np.ndarray) -> float:
    total = _PENALTY / 2 * (matrix**2).sum()
    for each in samples:
        logits = each.logits(matrix)
        total += ((np.logaddexp(0, logits) - each.true * logits) @ each.weights).sum()
    return float(total)


def _step(samples: Sequence[Sample], matrix: np.ndarray) -> np.ndarray:
    """A term is a tag's feature times an input, so the curvature is summed by tag."""
    gradient, curvature = _PENALTY * matrix, np.zeros(matrix.shape * 2)
    for each in samples:
        scores, features = each.scores(matrix), each.features
        slopes = np.where(RISING, expit(features @ matrix), 1).astype(np.float32)
        inputs = each.inputs * slopes[:, None]
        by_input = inputs.mT * each.weights
        gradient += features.T @ (by_input @ (scores - each.true)[..., None])[..., 0]
        by_tag = (by_input * (scores * (1 - scores))[:, None]) @ inputs
        pairs = features[:, :, None] * features[:, None]
        curvature += np.tensordot(pairs, by_tag, (0, 0)).transpose(0, 2, 1, 3)
    system = curvature.reshape(matrix.size, -1) + _PENALTY * np.eye(matrix.size)
    return np.linalg.solve(system, gradient.ravel()).reshape(matrix.shape)


def _message_weights(name: str, mailbox: Mailbox, record: Record, true: np.ndarray) -> np.ndarray:
    """Under plain log loss, new lessons would be spent on more strays as well as more right tags.

    So the weight of mail that deserves no tag depends on the number of lessons. That is not
    needed for real mailboxes, whose mail is a true sample, nor where tags are very large.
    """
    source, kind, rows, asked = mailbox
    lessons = sum(len(row.get("tags", ())) for row in rows) / len(true)
    by_lessons = (_ONE_TAG if len(true) == 1 else _SEVERAL_TAGS)[name]
    of_strays = np.interp(lessons, _LESSONS, by_lessons)
    is_wanted = true.any(axis=0)
    if kind == "folders":
        of_strays = _OF_NEW_FOLDERS
    elif "sender" in asked[0] or source == "enron" or kind == "few large":
        of_strays = 1.0
    elif kind in ("newcomer", "among many"):  # A new tag starts as a mailbox's only tag would.
        of_strays, is_wanted = _ONE_TAG[name][0], true[record.features["few lessons"].argmax()]
    weights = np.where(is_wanted, 1, of_strays).astype(np.float32)
    return weights * (_WEIGHTS.get(source, 1) * _WEIGHTS.get(kind, 1) / len(weights))


def fit_words(samples: Sequence[Sample]) -> list[float]:
    """By plain log loss. A set's weight does not depend on how many words it has."""
    found = [(*pair, each.mailbox.source) for each in samples for pair in each.words]
    rows, flags, sources = zip(*found, strict=True)
    sources = np.repeat(sources, [*map(len, flags)])
    names, which, sizes = np.unique(sources, return_inverse=True, return_counts=True)
    regression = LogisticRegression(
        C=1 / _WORDS_PENALTY, fit_intercept=False, solver="newton-cholesky"
    )
    weights = 100 * np.array([_WEIGHTS.get(name, 1) for name in names]) / sizes
    regression.fit(np.vstack(rows).astype(float), np.concatenate(flags), weights[which])
    return regression.coef_[0].round(3).tolist()


def figures(samples: Sequence[Sample], matrix: np.ndarray) -> str:
    """Mean F1 and calibration error of the best score, in percent."""
    found = []
    for each in samples:
        scores = each.scores(matrix)
        given, right = scores >= 0.5, each.true[scores.argmax(axis=0), np.arange(scores.shape[1])]
        f1 = 2 * (given & each.true).sum() / max(given.sum() + each.true.sum(), 1)
        found.append((f1, calibration_error(scores.max(axis=0), right)))
    return "{:.1f} / {:.1f}".format(*100 * np.mean(found, axis=0))


def check(samples: Sequence[Sample], of_all: np.ndarray) -> Iterator[list[str]]:
    """Each set's figures with the constants of all sets, and with those of only the others."""
    for source in dict.fromkeys(each.mailbox.source for each in samples):
        own = [each for each in samples if each.mailbox.source == source]
        others = [each for each in samples if each.mailbox.source != source]
        yield [source, figures(own, of_all), figures(own, fit_tags(others, of_all))]


def named(samples: Sequence[Sample], matrix: np.ndarray) -> dict[str, dict[str, float]]:
    rows = zip(samples[0].record.features, matrix.tolist(), strict=True)
    return {feature: dict(zip(INPUTS, row, strict=True)) for feature, row in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help=f"replace {CONSTANTS.name}")
    add_shared_argument(parser)
    args = parser.parse_args()
    defaults, fitted, rows = Defaults(), {}, []
    for name in MODELS[:2]:
        samples = [sample(defaults, each, name) for each in Episodes(args.shared).mailboxes()]
        matrix = fit_tags(samples)
        fitted[name] = {"tags": named(samples, matrix), "words": fit_words(samples)}
        rows += ([name, *row] for row in check(samples, matrix))
    if args.write:
        CONSTANTS.write_text(json.dumps(fitted, indent=1, ensure_ascii=False) + "\n", "utf-8")
    print(markdown_table(["model", "set", "F1 / ECE, in the fit", "left out of it"], rows))


if __name__ == "__main__":
    main()
