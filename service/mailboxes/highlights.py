"""Finding in the analysed text what a user highlighted."""

from functools import cached_property

import numpy as np

from models.arrays import Ints
from service.errors import Invalid
from service.mailboxes.offsets import Units
from whytag.types import Offsets, Rationale

_OCCURRENCES_TRIED = 20


class Highlighter:
    def __init__(self, text: str, offsets: Offsets | None) -> None:
        self._text = text
        self._units = Units(text, offsets)

    def locate(self, rationale: Rationale) -> tuple[int, int]:
        """The span in code points."""
        if rationale.start is not None and rationale.end is not None:
            return self._check(rationale.start, rationale.end, rationale.quote)
        if rationale.start is None and rationale.end is None and rationale.quote is not None:
            return self._find(rationale.prefix or "", rationale.quote, rationale.suffix or "")
        raise Invalid("rationale_incomplete", "A rationale needs start and end, or a quote.")

    def _check(self, first: int, last: int, quote: str | None) -> tuple[int, int]:
        if first >= last:
            detail = "A rationale is empty or runs backwards: start must come before end."
            raise Invalid("rationale_backwards", detail, "/end")
        if last > self._units.length:
            detail = f"A rationale passes the end of the analysed text, at {self._units.length}."
            raise Invalid("rationale_past_end", detail, "/end")
        start, end = self._units.inward(first), self._units.inward(last)
        if start is None or end is None:
            detail = "An offset falls between the two UTF-16 units of one character."
            raise Invalid(
                "rationale_splits_character", detail, "/start" if start is None else "/end"
            )
        if quote is not None and _squeeze(quote) != _squeeze(self._text[start:end]):
            raise Invalid(
                "rationale_mismatch",
                "The offsets disagree with the quote. They count from the start of the subject, "
                'in code points unless "offsets" is "utf16".',
                "/quote",
            )
        return start, end

    def _find(self, prefix: str, quote: str, suffix: str) -> tuple[int, int]:
        """White space is ignored, but an occurrence with the quote's own word gaps is preferred."""
        lead, core = len(_squeeze(prefix)), len(_squeeze(quote))
        if not core:
            raise Invalid("quote_empty", "A quote needs more than white space.", "/quote")
        wanted, spans, at = _squeeze(prefix + quote + suffix), [], -1
        for _ in range(_OCCURRENCES_TRIED):
            if (at := self._squeezed.find(wanted, at + 1)) < 0:
                break
            start, end = int(self._places[at + lead]), int(self._places[at + lead + core - 1]) + 1
            if self._text[start:end].split() == quote.split():
                return start, end
            spans.append((start, end))
        if not spans:
            context = " with that prefix and suffix" if prefix or suffix else ""
            raise Invalid("quote_not_found", f"The quote is not in the text{context}.", "/quote")
        return spans[0]

    @cached_property
    def _squeezed(self) -> str:
        return _squeeze(self._text)

    @cached_property
    def _places(self) -> Ints:
        """Where in the text each character of the squeezed text stands."""
        return np.flatnonzero(~np.fromiter(map(str.isspace, self._text), bool, len(self._text)))


def _squeeze(text: str) -> str:
    return "".join(text.split())
