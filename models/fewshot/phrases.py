"""The encoder's block: a message's short phrases, each encoded in its context."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whytag.models.arrays import Floats, Int8s, Ints, unit
from whytag.models.embeddings.by_word import by_word
from whytag.models.embeddings.transformer import Output, Pieces, Run, Transformer, run_grouped
from whytag.models.fewshot.config import FeatureSettings
from whytag.models.fewshot.pooling import Tokens, quantised
from whytag.models.fewshot.zones import ZoneRoles, as_they_count, sentence_keys
from whytag.models.text.document import Document
from whytag.models.text.zones import OWN, QUOTED, subject_end

# Addresses, links, blobs and rules take many word pieces, and say nothing.
_CLUTTER = re.compile(r"(?<![!-~])(?:[!-~]{50,}+|[!-?A-~]++@[!-~]++)|[-=_*~#^]{3,}+")


class Window(NamedTuple):
    """Sentences of one zone that are encoded together."""

    sentences: list[int]
    words: Ints


class Phrases(NamedTuple):
    vectors: Int8s
    weights: Floats
    zones: Int8s
    sentence_keys: Ints

    def tokens(self, roles: ZoneRoles) -> Tokens:
        zones = as_they_count(roles, self.zones, self.sentence_keys, np.arange(len(self.zones)))
        own = np.flatnonzero(zones == OWN)
        rows = np.concatenate([own, np.flatnonzero(zones == QUOTED)])
        return Tokens(self.vectors, rows, self.weights[rows], len(own))


class Encoded(NamedTuple):
    """The words of a window that the encoder has read."""

    indexes: Ints
    vectors: Floats
    truncated: bool


@dataclass(frozen=True, eq=False)
class PhraseEmbedder:
    encoder: Transformer
    centre: Floats
    """What all of the encoder's vectors have in common, which would hide their differences."""
    settings: FeatureSettings

    def windows(
        self, document: Document, zones: Int8s, wanted: Sequence[int], words: int
    ) -> tuple[list[Window], bool]:
        """The first windows, until they hold so many words, and whether any sentence is left.

        They come zone by zone, so that a quote never colours the sender's words. A repeated
        sentence is read once.
        """
        edges = document.sentence_of_word.searchsorted(np.arange(len(document.sentences) + 1))
        firsts, zone_of, keys = edges.tolist(), zones[edges[:-1]], _sentence_keys(document).tolist()
        groups: list[list[int]] = []
        seen, is_cut = set(), False
        for zone in wanted:
            group_limits = 0
            for sentence in np.flatnonzero(zone_of == zone).tolist():
                if keys[sentence] in seen:
                    continue
                size = firsts[sentence + 1] - firsts[sentence]
                if size > group_limits:
                    if is_cut := words <= 0:
                        break
                    groups.append([])
                    group_limits = self.settings.window_words
                seen.add(keys[sentence])
                groups[-1].append(sentence)
                group_limits, words = group_limits - size, words - size
        windows = [
            Window(group, np.concatenate([np.arange(firsts[at], firsts[at + 1]) for at in group]))
            for group in groups
        ]
        return windows, is_cut

    def encode(
        self, documents: Sequence[Document], windows: Sequence[Sequence[Window]], run: Run
    ) -> list[list[Encoded]]:
        """Each document's windows, from one call of `run`."""
        texts = [
            [document.sentence_texts(window.sentences) for window in own]
            for document, own in zip(documents, windows, strict=True)
        ]
        joined = [[_CLUTTER.sub(_blank, " ".join(each)) for each in own] for own in texts]
        outputs = run_grouped(run, self.encoder, joined, True)
        return [
            self._by_word(document, own, sentences, *output)
            for document, own, sentences, output in zip(
                documents, windows, texts, outputs, strict=True
            )
        ]

    def _by_word(
        self,
        document: Document,
        windows: Sequence[Window],
        texts: list[list[str]],
        pieces: list[Pieces],
        outputs: list[Output],
    ) -> list[Encoded]:
        encoded = []
        for window, sentences, text, output in zip(windows, texts, pieces, outputs, strict=True):
            # The words' spans move with their sentences, into the window.
            starts = np.cumsum([0, *(len(sentence) + 1 for sentence in sentences[:-1])])
            shifts = starts - document.sentences[window.sentences, 0]
            places = np.searchsorted(window.sentences, document.sentence_of_word[window.words])
            spans = document.word_spans[window.words] + shifts[places, None]
            vectors = by_word(spans, [0], [text], [output])
            read = vectors.any(axis=1)
            encoded.append(Encoded(window.words[read], vectors[read] - self.centre, text.truncated))
        return encoded

    def joined(self, windows: Sequence[Encoded]) -> Encoded:
        """In the order of the text."""
        nothing = Encoded(np.zeros(0, np.int64), self.centre[None][:0], False)
        indexes, vectors, truncated = zip(nothing, *windows, strict=True)
        order = np.concatenate(indexes).argsort()
        return Encoded(
            np.concatenate(indexes)[order], np.concatenate(vectors)[order], any(truncated)
        )

    def phrases(self, document: Document, encoded: Encoded) -> tuple[Phrases, Ints]:
        """Each sentence in even parts, and the part that each encoded word is in."""
        sentences = document.sentence_of_word[encoded.indexes]
        first = sentences.searchsorted(sentences)
        size = sentences.searchsorted(sentences, "right") - first
        part = (np.arange(len(sentences)) - first) * -(-size // self.settings.phrase_words) // size
        _, starts, phrase_of, sizes = np.unique(
            first + part, return_index=True, return_inverse=True, return_counts=True
        )
        words = encoded.indexes[starts]
        weights = np.sqrt(sizes, dtype=np.float32)
        body = subject_end(document.code_points, document.body_start)
        weights[document.word_spans[words, 0] < body] *= self.settings.subject_weight
        vectors = quantised(np.add.reduceat(encoded.vectors, starts))
        keys = _sentence_keys(document)[sentences[starts]]
        return Phrases(vectors, weights, document.word_zones[words], keys), phrase_of

    def encode_alone(self, texts: Sequence[Sequence[str]], run: Run) -> list[Floats]:
        """For each group, a unit vector for each text, without any context."""
        vectors = [
            np.array([output.vector for output in outputs], np.float32)
            for _, outputs in run_grouped(run, self.encoder, texts, False)
        ]
        return [unit(each.reshape(-1, len(self.centre)) - self.centre) for each in vectors]


def _sentence_keys(document: Document) -> Ints:
    return sentence_keys(document.packed_words.hashes, document.sentence_of_word)


def _blank(clutter: re.Match[str]) -> str:
    return " " * len(clutter[0])
