"""From a mailbox's lessons to its `fast` and `accurate` models, which depend on nothing else."""

import hashlib
import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from models import sentences
from models.accurate import Accurate, SentenceReader
from models.arrays import Tensors
from models.bags import bag_of
from models.document import Document
from models.fast import Fast
from models.protocol import TagId
from models.transformer import Run, Transformer, run_directly
from models.vectors import WordVectors
from training.accurate import PARTS, encode, fit_accurate, passage_of
from training.evaluation import Answer, Scorer, answer_of, estimate
from training.fast import GenericWords, fit_fast
from training.generic import generic_documents
from training.kept import kept_beside
from training.lesson import Lesson
from training.notes import Notebook, digest_of
from training.syllabus import Syllabus

FORMAT = 3
"""Raise it whenever `encode` would give something else: stored encodings are keyed by it."""

_CENTRING = 0.85


class Learner:
    def __init__(self, encoder: Transformer, vectors: WordVectors) -> None:
        self.encoder, self.vectors = encoder, vectors
        texts = "".join(document.text for document in generic_documents())
        recipe = f"{FORMAT} {sentences.VERSION} {encoder.fingerprint} {texts}"
        self._recipe = hashlib.sha256(recipe.encode()).hexdigest()[:16]
        kept = kept_beside(encoder, f"generic-{self._recipe}", self._encode_generic)
        self.reader = SentenceReader(encoder, kept["centre"])
        self._generic_encodings = [
            {part: kept[f"{at} {part}"] for part in PARTS} for at in range(len(generic_documents()))
        ]
        self._notebook = Notebook(vectors)
        bags = [self._notebook.keyed(bag_of(each)) for each in generic_documents()]
        self._generic_words = GenericWords(bags, vectors)

    def fast(self, lessons: Sequence[Lesson]) -> Fast:
        syllabus = Syllabus(lessons, self._notebook)
        distinct = syllabus.lessons
        estimator = cache(lambda: estimate(distinct, self.fast_scorer))
        return fit_fast(syllabus, self._generic_words, self.vectors, estimator)

    def encoding_key(self, lesson: Lesson) -> str:
        return hashlib.sha256(self._recipe.encode() + digest_of(lesson)).hexdigest()[:32]

    def encode(self, lesson: Lesson, run: Run) -> Tensors:
        return encode(lesson, self.reader, run)

    def accurate(
        self, lessons: Sequence[Lesson], encodings: Sequence[Tensors], fast: Fast
    ) -> Accurate:
        """`fast` must have been fitted to the same lessons."""
        syllabus = Syllabus(lessons, self._notebook)
        encoded = {lessons[at]: encodings[at] for at in syllabus.picks}
        estimator = cache(lambda: estimate(list(encoded), self.accurate_scorer(encoded)))
        every = [*encoded.values(), *self._generic_encodings]
        return fit_accurate(syllabus, every, (fast, self.reader), estimator)

    def fast_scorer(self, taught: list[Lesson], asked: list[Lesson]) -> list[Answer]:
        model = self.fast(taught)
        return [answer_of(model, model.probabilities(model.read(each.document))) for each in asked]

    def accurate_scorer(self, encoded: dict[Lesson, Tensors]) -> Scorer:
        """It scores lessons from their encodings, and runs no transformer."""

        def score(taught: list[Lesson], asked: list[Lesson]) -> list[Answer]:
            fast = self.fast(taught)
            model = self.accurate(taught, [encoded[each] for each in taught], fast)
            read = [(passage_of(encoded[each]), fast.read(each.document)) for each in asked]
            return [answer_of(fast, model.probabilities(*each)) for each in read]

        return score

    def _encode_generic(self) -> Tensors:
        texts = [text for document in generic_documents() for text in document.sentence_texts()]
        pieces = self.encoder.tokenize(texts)
        vectors = [output.vector for output in run_directly(self.encoder, pieces, False)]
        centre = _CENTRING * np.average(vectors, axis=0, weights=[len(each) for each in pieces])
        reader = SentenceReader(self.encoder, centre.astype(np.float32))
        kept: Tensors = {"centre": reader.centre}
        for at, document in enumerate(generic_documents()):
            encoding = encode(Lesson(document, frozenset()), reader, run_directly)
            kept |= {f"{at} {part}": values for part, values in encoding.items()}
        return kept


def describe(tag_id: TagId, name: str, description: str | None) -> Lesson:
    """The lesson that a tag's name and description amount to."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|[./_]", " ", name)
    text = f"{words}: {description}" if description else words
    return Lesson(Document(text), frozenset([tag_id]), described=True)
