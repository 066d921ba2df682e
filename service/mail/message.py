"""A whole message: who sent it, and which of its parts a reader sees."""

import re
from dataclasses import dataclass

from service.errors import TooLarge
from service.mail.budget import Budget
from service.mail.charsets import decode
from service.mail.flowed import unflow
from service.mail.headers import Headers
from service.mail.markup import visible_text
from service.mail.parts import Part

ENCLOSURES = {"message/rfc822", "message/global", "text/rfc822-headers", "message/global-headers"}
MARKUP = {"text/html", "application/xhtml+xml", "text/enriched"}
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]+")
LEADING_SPACE = re.compile(rb"(?:\xef\xbb\xbf)?\s*")


@dataclass(frozen=True)
class Mail:
    body: str
    subject: str = ""
    id: str | None = None
    sender: str | None = None
    recipients: tuple[str, ...] = ()
    list_id: str | None = None


def read_mail(raw: bytes, max_depth: int, max_characters: int) -> Mail:
    """Read what can be read, however damaged the message. Raises TooLarge past a limit."""
    budget = Budget(max_characters)
    message = _outermost(raw, budget)
    headers = message.headers
    subject = headers.text("subject")
    reader = BodyReader(budget, max_depth)
    body = reader.read(message) or "\n".join(reader.filenames)
    Budget(max_characters).characters.spend(len(subject) + len(body))
    list_id = headers.identifier("list-id")
    return Mail(
        body=body,
        subject=subject,
        id=headers.identifier("message-id"),
        sender=next(iter(headers.addresses("from")), None),
        recipients=headers.addresses("to", "cc"),
        list_id=list_id and list_id.lower(),
    )


def read_headers(raw: bytes) -> Headers:
    """A message's own fields, without reading its body."""
    return _outermost(raw, Budget(0)).headers


def _outermost(raw: bytes, budget: Budget) -> Part:
    if b"\n" not in raw:
        raw = raw.replace(b"\r", b"\n")
    start = LEADING_SPACE.match(raw)
    return Part(raw, (start.end() if start else 0, len(raw)), budget)


class BodyReader:
    """Walks the parts. `filenames` names those that it passed over, for mail that has no other."""

    def __init__(self, budget: Budget, max_depth: int) -> None:
        self.budget, self.max_depth = budget, max_depth
        self.filenames: list[str] = []

    def read(self, part: Part, depth: int = 0, default_type: str = "text/plain") -> str:
        if depth > self.max_depth:
            detail = f"The message's parts are nested past the limit of {self.max_depth} levels."
            raise TooLarge("mime_too_deep", detail)
        media_type = part.media_type or default_type
        if media_type.startswith("multipart/"):
            return self._multipart(part, depth)
        if media_type in ENCLOSURES:
            enclosed = part.enclosed()
            return _joined([enclosed.headers.text("subject"), self.read(enclosed, depth + 1)])
        if not part.is_attachment:
            if media_type == "text/plain":
                return self._plain(part)
            if media_type in MARKUP:
                return visible_text(_decoded(part), self.budget)
        if filename := part.headers.filename():
            self.filenames.append(filename)
        return ""

    def _multipart(self, part: Part, depth: int) -> str:
        children = part.children()
        if not children:  # Its boundary is missing or wrong.
            return self._plain(part)
        if part.media_type == "multipart/alternative":
            # The last is the one that a mail program shows, so the one that gets highlighted.
            texts = (self.read(child, depth + 1) for child in reversed(children))
            return next(filter(None, texts), "")
        default = "message/rfc822" if part.media_type == "multipart/digest" else "text/plain"
        return _joined([self.read(child, depth + 1, default) for child in children])

    def _plain(self, part: Part) -> str:
        text = _decoded(part).replace("\r\n", "\n")
        self.budget.characters.spend(len(text))
        text = CONTROLS.sub(" ", text.replace("\r", "\n"))
        parameters = part.headers.content_type
        if parameters.get("format", "").lower() == "flowed":
            text = unflow(text, delete_space=parameters.get("delsp", "").lower() == "yes")
        return text if text.strip() else ""


def _decoded(part: Part) -> str:
    return decode(part.content(), part.headers.content_type.get("charset", ""))


def _joined(texts: list[str]) -> str:
    return "\n\n".join(text.strip("\n") for text in texts if text)
