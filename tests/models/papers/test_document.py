import numpy as np

from whytag.models.evidence import find_evidence
from whytag.models.papers.document import PaperDocument
from whytag.models.text.document import Document

TEXT = 'Late\n\nShe said "Pay. Do it now." Mr. Li (see it. All of it) agreed.\n1. Call Ben'


def test_the_papers_models_keep_the_sentences_of_the_first_release():
    document = PaperDocument.of(Document(TEXT, 6))
    assert document.sentence_texts() == [
        "Late",
        'She said "Pay. Do it now."',
        "Mr. Li (see it. All of it) agreed.",
        "1. Call Ben",
    ]
    assert np.bincount(document.sentence_of_word).tolist() == [1, 6, 8, 3]


def test_evidence_stays_inside_the_sentences_that_it_is_given():
    document, support = Document(TEXT, 6), np.zeros(18, np.float32)
    support[3:5] = 1

    def quotes(sentences):
        spans = find_evidence(document.word_spans, sentences, support)
        return [TEXT[start:end] for start, end, _ in spans]

    assert quotes(document.sentences) == ["Pay", "Do"]
    assert quotes(PaperDocument.of(document).sentences) == ["Pay. Do"]
