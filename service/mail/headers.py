"""The fields of a message or part, read from the start of its bytes."""

import re
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.parser import HeaderParser
from email.utils import getaddresses, parsedate_to_datetime
from functools import cached_property

from service.mail.budget import Allowance
from service.mail.charsets import decode

# The standard library is quadratic in the length of some fields, so it sees only their start.
MAX_FIELD = 2_000
MAX_LIST_FIELD = 32_000
MAX_PARAMETERS = 50
MAX_NAME = 998

_NAME = rb"[!-9;-~]{1,100}+:"
# A line that has lost its indent still belongs to the block if a field follows it.
BLOCK = re.compile(
    rb"(?:From .*+\n)?(?:%b.*+\n?(?:[ \t].*+\n?|(?!%b)[^\r\n].*+\n(?=%b))*+)*+" % ((_NAME,) * 3)
)
LOST_INDENT = re.compile(rb"\n(?!%b|[ \t]|\Z)" % _NAME)
BLANK_LINE = re.compile(rb"(?:\r?\n)?")

_WORD = r"=\?[\w*.:-]++\?[bBqQ]\?[ ->@-~]*+\?="
ENCODED_WORDS = re.compile(rf"{_WORD}(?: *+{_WORD})*+", re.ASCII)
SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
FOLD = re.compile(r"[\r\n]+[ \t]*|\t")
BRACKETED = re.compile(r"<([^<>]*)>")


class Headers:
    """The header block at `raw[start:]`. `body_start` is where it ends."""

    def __init__(self, raw: bytes, start: int, end: int, allowance: Allowance) -> None:
        block = BLOCK.match(raw, start, min(end, start + allowance.left + 200))
        assert block  # The pattern matches an empty block too.
        allowance.spend(block.end() - start)
        gap = BLANK_LINE.match(raw, block.end(), end)
        assert gap
        self.body_start = gap.end()
        self.fields = HeaderParser().parsestr(decode(LOST_INDENT.sub(b"\n ", block.group())))

    def unfolded(self, name: str, limit: int = MAX_FIELD) -> str:
        return FOLD.sub(" ", self.fields.get(name, "")[:limit]).strip()

    def text(self, name: str, limit: int = MAX_FIELD) -> str:
        return decode_words(self.unfolded(name, limit))

    def identifier(self, name: str) -> str | None:
        """A Message-ID or List-Id without its brackets and the phrase before them."""
        value = self.unfolded(name)
        bracketed = BRACKETED.findall(value)
        return SPACE_OR_CONTROL.sub("", bracketed[-1] if bracketed else value)[:MAX_NAME] or None

    def addresses(self, *names: str) -> tuple[str, ...]:
        """Bare, lower-case addresses, each once."""
        try:
            pairs = [p for n in names for p in getaddresses([self.unfolded(n, MAX_LIST_FIELD)])]
        except RecursionError:  # Comments or groups, nested hundreds deep.
            return ()
        bare = (SPACE_OR_CONTROL.sub("", address).lower() for _, address in pairs)
        return tuple(dict.fromkeys(a for a in bare if "@" in a and len(a) <= MAX_NAME))

    def date(self) -> datetime | None:
        try:
            date = parsedate_to_datetime(self.unfolded("date"))
            return date.replace(tzinfo=date.tzinfo or UTC).astimezone(UTC)
        except (ValueError, OverflowError):
            return None

    @cached_property
    def content_type(self) -> dict[str, str]:
        """The parameters of Content-Type."""
        return self.parameters("content-type")

    def filename(self) -> str:
        name = self.parameters("content-disposition").get("filename")
        return decode_words(name or self.content_type.get("name", ""))

    def parameters(self, name: str) -> dict[str, str]:
        field = Message()
        field[name] = ";".join(self.unfolded(name).split(";", MAX_PARAMETERS)[:MAX_PARAMETERS])
        try:
            pairs = field.get_params([], name)
        except (TypeError, ValueError):  # RFC 2231 continuations that are numbered wrongly.
            return {}
        return {key.lower(): _parameter(value) for key, value in reversed(pairs)}


def _parameter(value: str | tuple[str | None, str | None, str]) -> str:
    if isinstance(value, str):
        return value
    charset, _, octets = value
    return decode(octets.encode("latin-1", "replace"), charset or "")


def decode_words(value: str) -> str:
    """One line of text, with its RFC 2047 words decoded."""
    return SPACE_OR_CONTROL.sub(" ", ENCODED_WORDS.sub(_decode_run, value)).strip()


def _decode_run(run: re.Match[str]) -> str:
    try:
        chunks = decode_header(run.group())
    except HeaderParseError:
        return ""
    return "".join(decode(data, (charset or "").partition("*")[0]) for data, charset in chunks)
