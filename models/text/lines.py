"""What each line of a mail looks like: all that quotes and boilerplate are found by."""

import numpy as np

from whytag.models.arrays import Ints
from whytag.models.compiled import helper, inlined
from whytag.models.text.characters import (
    BLANK,
    COLON,
    COLONS,
    DIGIT,
    HAN,
    LESS,
    LOWER,
    NEWLINE,
    QUOTE_MARK,
    RULE,
    SPACE,
    STOP,
    UPPER,
    CodePoints,
    kind_of,
    punctuation_bits,
)
from whytag.models.text.cues import (
    ANSWER,
    CONTACT,
    FORWARD_PREFIX,
    LABELS,
    LEGAL,
    NO_INITIALS,
    ON,
    PARTICLE,
    SECRET,
    WARNING,
)
from whytag.models.text.words import END, PUNCTUATION, WORDS_SO_FAR

OWN, BOILERPLATE, QUOTED = ZONES = range(3)

LIKELY_INITIALS, SURE_INITIALS = 1, 2

_LABEL_WORDS, _NAME_WORDS = 3, 4
_PHONE_DIGITS = 7
_AT, _BAR, _COMMA, _DASH, _SLASH, _STAR = map(ord, "@|,-/*")
_OPEN, _CLOSE = map(ord, "[]")
_HASH, _ARROW = map(ord, "#→")
_ROUND_OR_ANGLE_OPEN, _ROUND_OR_ANGLE_CLOSE = tuple(map(ord, "(<")), tuple(map(ord, ")>"))
_KNOWN_LABELS = LABELS | CONTACT | FORWARD_PREFIX | NO_INITIALS
_MARGIN = tuple(map(ord, ">|:"))
_PHONE_STARTS = tuple(map(ord, "+("))
_HAS_AT, _HAS_OPEN, _HAS_COLON, _HAS_PHONE_START = map(punctuation_bits, ("@", "[", COLONS, "+("))


class Line:
    """A line that is not blank. The loops hold it as a record of `LINE`."""

    start: int
    indent: int
    depth: int
    """Its quote marks."""
    is_apart: bool
    """A blank line is above it, or a line of another depth."""
    first_word: int
    words: int
    length: int
    """Its words, allowing for scripts that have no spaces."""
    cues: int
    """Of all its words."""
    first_cues: int
    last_cues: int
    legal_words: int
    label: int
    """The cues before the colon of a `Name: value` line."""
    is_field: bool
    is_prose: bool
    is_name: bool
    """It starts with a few capitalised words, and no sentence goes on from them."""
    is_ruled: bool
    """It starts with dashes or the like."""
    is_fenced: bool
    """It stands between "##-" and "-##", as Zendesk's mark does in every language."""
    has_late_on: bool
    """An "On 3 May" may start within it, after words of the sender's own."""
    dashes: int
    """The length of a line that is "--" or "-- "; otherwise 0."""
    opening: int
    ending: int
    """Its last character; `opening` is its first, be it a quote mark."""
    numbers: int
    has_time: bool
    has_phone: bool
    has_address: bool
    has_mailbox: bool
    """An address as clients write it: `Ana <ana@example.com>`, or with `[mailto:`."""
    initials: int
    """SURE_INITIALS for "[NH]" or "NH>"; LIKELY_INITIALS for "NH:", "[Noor]" or an arrow; or 0."""


LINE = np.dtype((np.record, [*Line.__annotations__.items()]), align=True)


@helper
def read_lines(
    text: CodePoints, words: Ints, word_cues: Ints, scanned: Ints, lines: list[Line]
) -> int:
    """Fill `lines` from a `Scan`'s places and lines and each word's cues, and give their number.

    A line is searched only for what its punctuation allows.
    """
    at = count = word = above = 0
    is_apart = True
    for row in range(len(scanned)):
        start, right, punctuation = at, scanned[row, END], scanned[row, PUNCTUATION]
        left, depth = margin(text, start)
        at = right + 1
        while right > left and kind_of(text[right - 1]) & SPACE:
            right -= 1
        if right == left:
            is_apart = True
            continue

        line = lines[count]
        line.start, line.indent, line.depth = start, left - start, depth
        line.is_apart = is_apart or depth != above
        line.opening, line.ending = text[start], text[right - 1]
        line.first_word, line.words = word, scanned[row, WORDS_SO_FAR] - word
        word += line.words
        _read_words(line, text, words, word_cues)
        may_have_colon = punctuation & _HAS_COLON != 0
        line.is_field, line.label = False, 0
        if may_have_colon:
            _read_label(line, text, right, words, word_cues)
        is_text = line.is_prose or line.is_field
        line.is_name = not is_text and _is_name(text, words, word_cues, line.first_word, word)
        pair = kind_of(text[left]) & kind_of(text[left + 1]) if right - left >= 2 else 0
        line.is_ruled = pair & RULE != 0
        line.is_fenced = right - left > 6 and _is_fenced(text, left, right)
        is_dashes = right - left == 2 and text[left] == line.ending == _DASH
        line.dashes = 2 + (right < len(text) and text[right] == BLANK) if is_dashes else 0
        line.has_time = may_have_colon and line.numbers >= 2 and _has_time(text, left, right)
        is_labelled = line.cues & CONTACT != 0
        may_dial = line.numbers >= 1 and (is_labelled or punctuation & _HAS_PHONE_START != 0)
        line.has_phone = may_dial and _has_phone(text, left, right, is_labelled)
        line.has_address = punctuation & _HAS_AT != 0 and _has_any(text, left, right, _AT, _AT)
        line.has_mailbox = line.has_address and _has_any(text, left, right, LESS, _OPEN)
        line.initials = _initials(line, text, left, words, punctuation & _HAS_OPEN != 0)
        count, is_apart, above = count + 1, False, depth
    return count


@inlined
def _read_words(line: Line, text: CodePoints, words: Ints, word_cues: Ints) -> None:
    first, count = np.uint64(line.first_word), line.words
    cues = last_cues = legal_words = length = plain = numbers = 0
    line.has_late_on = False
    for word in range(first, first + np.uint64(count)):
        begin, end = words[word, 0], words[word, 1]
        kind, last_cues = kind_of(text[np.uint64(begin)]), word_cues[word]
        before = text[np.uint64(begin - 1)] if begin else BLANK
        cues |= last_cues
        legal_words += last_cues & (LEGAL | SECRET) != 0
        if last_cues & ON and kind & UPPER and word > first:
            # German's "Am" begins an attribution, but the "AM" of a time does not.
            line.has_late_on |= end - begin == 1 or kind_of(text[end - 1]) & LOWER != 0
        if kind & (UPPER | LOWER):
            length += 1
            plain += (kind & LOWER != 0) & (before <= BLANK)
        elif kind & DIGIT:
            length, numbers = length + 1, numbers + (before != LESS) * _numbers(text, begin, end)
        else:
            length += end - begin if kind & HAN else 1 + (end - begin) // 8
            plain += not kind & HAN
    line.length, line.numbers = length, numbers
    line.first_cues = word_cues[first] if count else 0
    line.cues, line.last_cues, line.legal_words = cues, last_cues, legal_words
    is_sentence = kind_of(line.ending) & STOP != 0 and (plain > 0 or length > count)
    line.is_prose = is_sentence or (plain >= 3 and 2 * plain >= count)


@helper
def _read_label(line: Line, text: CodePoints, right: int, words: Ints, word_cues: Ints) -> None:
    cues = 0
    for word in range(line.first_word, line.first_word + min(line.words, _LABEL_WORDS)):
        last_cues = word_cues[word]
        cues |= last_cues
        is_name = not (last_cues & WARNING or kind_of(text[words[word, 0]]) & DIGIT)
        if is_name and _is_label_end(text, words[word, 1], right):
            line.is_field, line.label = True, cues
            return


@helper
def margin(text: CodePoints, at: int) -> tuple[int, int]:
    """From a line's start, the end of its indentation and quote marks, and how many are ">"."""
    depth = 0
    while at < len(text) and text[at] != NEWLINE:
        if not (kind_of(text[at]) & SPACE or text[at] in _MARGIN):
            break
        depth += text[at] == QUOTE_MARK
        at += 1
    return at, depth


@helper
def _numbers(text: CodePoints, begin: int, end: int) -> int:
    """In a word that starts with one, as "03.03.2026" does."""
    count = 1
    for at in range(begin + 1, end):
        count += (kind_of(text[at]) & ~kind_of(text[at - 1]) & DIGIT) != 0
    return count


@helper
def _is_label_end(text: CodePoints, at: int, right: int) -> bool:
    """Whether a colon follows, as in "De :" and "*From*:" but not in "https://"."""
    if at < right and (kind_of(text[at]) & SPACE or text[at] == _STAR):
        at += 1
    is_colon = at < right and kind_of(text[at]) & COLON != 0
    return is_colon and not (at + 1 < right and text[at + 1] == _SLASH)


@helper
def _is_name(text: CodePoints, words: Ints, word_cues: Ints, first: int, end: int) -> bool:
    for word in range(first, min(end, first + _NAME_WORDS)):
        kind = kind_of(text[words[word, 0]])
        is_particle = first < word < end - 1 and word_cues[word] & PARTICLE != 0
        is_short = end - first <= (1 if kind & LOWER else 2)
        if kind & DIGIT or not (kind & UPPER or is_particle or is_short):
            return False
        if word == end - 1:
            return True
        for at in range(words[word, 1], words[word + 1, 0]):
            if text[at] in (_COMMA, _BAR, _SLASH) or kind_of(text[at]) & RULE:
                return True
    return False


@inlined
def _initials(line: Line, text: CodePoints, left: int, words: Ints, may_have_bracket: bool) -> int:
    """Whether a writer's initials or name stand before some words, as when they mark an answer."""
    if line.cues & WARNING or line.has_mailbox:  # As in "[EXT]", or a list of recipients.
        return 0
    if line.words > 1 and (line.label & line.first_cues & ANSWER or _is_arrow(text, left)):
        return LIKELY_INITIALS
    last = line.first_word + line.words - 1
    stop = last if may_have_bracket else min(last, line.first_word + 1)
    for word in range(line.first_word, stop):
        begin, end = words[word, 0], words[word, 1]
        is_bracketed = begin > left and text[begin - 1] == _OPEN
        is_enclosed = begin == left + 1 and text[left] in _ROUND_OR_ANGLE_OPEN
        if not (is_bracketed or is_enclosed or begin == left) or not kind_of(text[begin]) & UPPER:
            continue
        is_initials = 2 <= end - begin <= 3 and kind_of(text[end - 1]) & UPPER != 0
        if is_bracketed:
            if is_initials and text[end] == _CLOSE:
                return SURE_INITIALS
            if text[end] == _CLOSE or (word + 1 < last and text[words[word + 1, 1]] == _CLOSE):
                return LIKELY_INITIALS
        elif is_enclosed:
            if is_initials and text[end] in _ROUND_OR_ANGLE_CLOSE:
                return LIKELY_INITIALS
        elif is_initials and not line.first_cues & _KNOWN_LABELS:
            mark = text[end + (text[end] == BLANK)]
            if mark == QUOTE_MARK:
                return SURE_INITIALS
            if (mark == _DASH and text[end] == BLANK) or kind_of(mark) & COLON:
                return LIKELY_INITIALS
    return 0


@helper
def _is_arrow(text: CodePoints, left: int) -> bool:
    """As "->", "==>" and "→" are. The line must have words, so that it goes on after any rule."""
    at = left
    while kind_of(text[at]) & RULE:
        at += 1
    return bool(text[at] == _ARROW or (left < at <= left + 3 and text[at] == QUOTE_MARK))


@helper
def _is_fenced(text: CodePoints, left: int, right: int) -> bool:
    opens = text[left] == text[left + 1] == _HASH and text[left + 2] == _DASH
    return bool(opens and text[right - 1] == text[right - 2] == _HASH and text[right - 3] == _DASH)


@helper
def _has_time(text: CodePoints, left: int, right: int) -> bool:
    for at in range(left + 1, right - 2):
        around = kind_of(text[at - 1]) & kind_of(text[at + 1]) & kind_of(text[at + 2])
        if kind_of(text[at]) & COLON and around & DIGIT:
            return True
    return False


@helper
def _has_phone(text: CodePoints, left: int, right: int, is_labelled: bool) -> bool:
    """Enough digits with no letters among them, under a label or after "+" or "("."""
    digits, is_open = 0, is_labelled
    for at in range(left, right):
        kind = kind_of(text[at])
        if kind & (UPPER | LOWER | COLON):
            digits, is_open = 0, is_labelled
        is_open |= text[at] in _PHONE_STARTS
        digits += is_open and kind & DIGIT != 0
        if digits >= _PHONE_DIGITS:
            return True
    return False


@helper
def _has_any(text: CodePoints, left: int, right: int, one: int, other: int) -> bool:
    found = False
    for at in range(np.uint64(left), np.uint64(right)):
        found |= (text[at] == one) | (text[at] == other)
    return found
