import numpy as np

from whytag.models.evidence import find_evidence
from whytag.models.text.document import Document


def quotes(text, **support):
    document = Document(text)
    values = np.array([support.get(word, 0) for word in document.words], np.float32)
    spans = find_evidence(document.word_spans, document.sentences, values)
    return [text[start:end] for start, end, _ in spans]


def test_a_span_bridges_weak_words_but_not_a_full_stop():
    text = "The invoice is overdue. Pay it."
    assert quotes(text, invoice=1, overdue=0.8, pay=0.7) == ["invoice is overdue", "Pay"]


def test_at_most_three_spans_come_best_first():
    assert quotes("Ab. Cd! Ef? Gh!", ab=0.6, cd=1, ef=0.7, gh=0.9) == ["Cd", "Gh", "Ef"]


def test_faint_support_or_none_gives_no_span():
    assert quotes("Yes! No!", yes=1, no=0.1) == ["Yes"]
    assert quotes("Yes! No!") == quotes("") == []
