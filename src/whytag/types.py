"""The bodies of the API's requests and replies."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from whytag.shading import shaded

ModelName = Literal[
    "auto", "fast", "accurate",
    "rb-bow-proto", "rb-bow-svm", "bow-proto",
    "rb-wavg-bert", "rb-avg-bert", "attn-wavg-bert", "avg-bert",
    "ralsa", "an", "ralm", "lm",
]  # fmt: skip
MODEL_NAMES: tuple[ModelName, ...] = get_args(ModelName)
Offsets = Literal["codepoint", "utf16"]
Strategy = Literal["default", "entropy", "random", "check"]
Verdict = Literal["confirmed", "corrected"]
MoveState = Literal["planned", "made"]
Basis = Literal["check", "lessons"]
JobState = Literal["queued", "running", "done", "failed", "cancelled"]
KeyScope = Literal["mailbox", "all", "metrics", "thunderbird"]
DEFAULT_THRESHOLD = 0.5
SURE_SCORE = 0.9

_MOST_FIELDS = 100
# NFC joins four characters into one at most, so a longer name is past the default limit anyway.
_LONGEST_NORMALISED = 4000
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def normalised(name: str) -> str:
    """NFC takes quadratic time, so an over-long name is left as it is, for the limit to refuse."""
    return name if len(name) > _LONGEST_NORMALISED else unicodedata.normalize("NFC", name)


def clean_name(name: str) -> str:
    """A name or id as it is compared and shown: trimmed and NFC-normalised."""
    name = normalised(name.strip())
    if not name:
        raise ValueError("a name or id cannot be empty")
    if _CONTROL.search(name):
        raise ValueError("a name or id cannot hold a line break or another control character")
    return name


Name = Annotated[str, AfterValidator(clean_name)]
Item = TypeVar("Item")
# A long list of wrong items costs one error, and not one for each.
Many = Annotated[list[Item], Field(fail_fast=True)]
Offset = Annotated[int, Field(ge=0, strict=True)]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _has_few_fields(cls, given: Any) -> Any:
        if isinstance(given, dict) and len(given) > _MOST_FIELDS:
            raise ValueError(f"an object has over {_MOST_FIELDS} fields")
        return given


class InMailbox(Request):
    mailbox: Name | None = None


class WithOffsets(InMailbox):
    offsets: Offsets = "codepoint"


class Message(Request):
    """`text` or `html` with optional headers, or `eml`, which supplies them all."""

    text: str | None = None
    html: str | None = None
    eml: str | None = Field(None, description="A whole RFC 5322 message, in base64 or base64url.")
    id: Name | None = None
    subject: str | None = None
    sender: str | None = None
    recipients: Many[str] | None = Field(None, max_length=10_000)
    list_id: str | None = None
    thread: str | None = Field(None, description="The Message-ID that began the thread.")

    @model_validator(mode="after")
    def _has_one_body(self) -> Self:
        bodies = (self.text is not None) + (self.html is not None) + (self.eml is not None)
        if bodies > 1 or (bodies == 0 and self.subject is None):
            raise ValueError("a message needs exactly one of text, html and eml")
        return self


class ClassifyOptions(WithOffsets):
    model: ModelName | None = None
    explain: bool = True
    precedents: bool = Field(False, description="Name the lessons that speak most for each tag.")


class KeepingOptions(ClassifyOptions):
    keep: bool = Field(False, description="Keep the answer in the history, and pool the message.")


class ClassifyRequest(Message, KeepingOptions):
    pass


class ClassifyBatchRequest(KeepingOptions):
    # Each item is validated by itself, so that a bad one does not fail the others.
    items: list[Any] = Field(description="Messages, as /classify takes them.")


class Rationale(Request):
    """A highlight: `start` and `end`, or `quote`, or all three."""

    tag: Name | None = None
    start: Offset | None = None
    end: Offset | None = None
    quote: str | None = None
    prefix: str | None = None
    suffix: str | None = None


class Lesson(Message):
    tags: Many[Name] | None = Field(None, description='`[]` means "none of my tags".')
    not_tags: Many[Name] = []
    silent_tags: Many[Name] = Field(
        default=[],
        description="Tags that this lesson neither gives nor denies.",
        exclude_if=lambda tags: not tags,
    )
    silent: bool = Field(
        default=False,
        description="Keep it though it has neither tags nor not_tags. It then teaches nothing.",
        exclude_if=lambda silent: not silent,
    )
    rationales: Many[Rationale] = []
    inferred: bool = Field(
        default=False,
        description="The owner only archived the mail. Any other lesson on it replaces this one.",
        exclude_if=lambda inferred: not inferred,
    )
    time: datetime | None = Field(None, description="The mail's date. Recent lessons count more.")
    taught: datetime | None = Field(None, description="When it was taught; now, if left out.")
    settled: bool = Field(
        default=False,
        description="Its owner stands by it, so it is no doubt.",
        exclude_if=lambda settled: not settled,
    )
    offsets: Offsets | None = None


class FeedbackRequest(Lesson, InMailbox):
    replace: bool = Field(True, description="With false, an id that is taken is a 409.")
    new_tags: Many[Name] | None = Field(
        None, description="If given, the only tags that this lesson may create."
    )


class FeedbackQuery(WithOffsets):
    tag: Name | None = Field(None, description="Only the lessons that give this tag.")
    q: str = Field("", max_length=1000, description="Words that its text or addresses must hold.")
    count: bool = Field(False, description="Say in `X-Total-Count` how many match, on all pages.")
    since: int = Field(0, ge=0, lt=2**63, description="Only those written after this version.")
    order: Literal["oldest", "newest"] = "oldest"
    limit: int | None = Field(None, ge=1, le=1000, description="The next page is in `Link`.")
    cursor: str = Field("", pattern="^([0-9]{1,18}-[0-9a-f]{32})?$")


class UndoQuery(InMailbox):
    to_pool: bool = Field(False, description="Put the lesson's mail back into the pool.")


class FeedbackBatchRequest(WithOffsets):
    items: Many[Lesson]
    merge: bool = Field(
        False, description="Keep the highlights of a stored lesson with the same id and text."
    )


class LessonChange(WithOffsets):
    add_tags: Many[Name] = []
    remove_tags: Many[Name] = []
    add_rationales: Many[Rationale] = []


class RetrainRequest(WithOffsets):
    model: ModelName = "auto"
    items: Many[Lesson] = []
    options: dict[str, Any] = Field({}, max_length=_MOST_FIELDS)
    compare: bool | None = Field(
        None,
        description="First train on some lessons, to report the quality beside `accurate`'s. "
        "By default, true for the models that use a transformer.",
    )
    wait: bool = False


class TagSettings(InMailbox):
    """A field that is left out stays as it is; null resets it."""

    description: str | None = Field(None, max_length=10_000)
    threshold: float | None = Field(None, ge=0, le=1)


class TagRequest(TagSettings):
    create: bool = Field(True, description="With false, an unknown tag is a 404.")


class TagRename(InMailbox):
    name: Name
    merge: bool = Field(True, description="With false, a name that is taken is a 409.")


class MailboxSettings(InMailbox):
    """A field that is left out stays as it is."""

    model: ModelName | None = None
    exclusive: bool | None = None
    closed: bool | None = None
    precision: float | None = Field(
        None, ge=0.5, le=0.99, description="Hold back tags that are less sure; null ends that."
    )
    account: Name | None = Field(
        None, max_length=2000, description="Its mail account, so that no other joins it unasked."
    )


class PoolRequest(InMailbox):
    items: Many[Message]


class KeyRequest(Request):
    scope: KeyScope | None = Field(None, description="`mailbox` where one is named, else `all`.")
    mailbox: Name | None = None


class SuggestionsQuery(ClassifyOptions):
    """`model` and `explain` say how the chosen mail is classified for the reply."""

    model: ModelName | None = "fast"
    explain: bool = False
    limit: int = Field(10, ge=1, le=100)
    strategy: Strategy = "default"


class TagsQuery(InMailbox):
    quality: bool = Field(True, description="Estimate each tag's quality, which needs a fit.")


class CheckQuery(InMailbox):
    sure: float = Field(SURE_SCORE, ge=0, le=1, description="The score of a sure answer.")


class QualityQuery(CheckQuery):
    model: ModelName | None = None


class HistoryQuery(InMailbox):
    tagged: bool = Field(False, description="Leave out the answers without a tag.")
    move: MoveState | None = Field(None, description="Only the mail with such a move.")
    limit: int = Field(50, ge=1, le=1000)
    cursor: str = Field("", pattern="^[0-9]{0,18}$", description="The last page's `next`.")


class KeptMove(Request):
    folder: Name = Field(max_length=2000)
    state: MoveState


class KeptChange(InMailbox):
    """A field that is left out stays as it is."""

    move: KeptMove | None = None
    undone: bool = False


class MailboxesQuery(Request):
    limit: int = Field(100, ge=1, le=1000)
    cursor: str = Field("", pattern="^[0-9a-f]*$", description="The last page's `next`.")


class Problem(BaseModel):
    """An error, as in RFC 9457."""

    type: str = "about:blank"
    title: str
    status: int
    code: str
    detail: str
    pointer: str | None = None


class ModelUsed(BaseModel):
    name: ModelName
    version: int
    stale: bool


# These two are plain classes, since checking their many numbers would slow every reply.
@dataclass(slots=True)
class Sentence:
    start: int
    end: int
    attention: float


@dataclass(slots=True)
class Tokens:
    start: list[int]
    end: list[int]
    rationale: list[float]


class Evidence(BaseModel):
    start: int
    end: int
    quote: str
    score: float


class Cue(BaseModel):
    """Something besides the text that spoke for a tag."""

    kind: Literal["sender", "recipient", "list", "thread"]
    value: str
    share: float = Field(description="Of all that spoke for the tag.")

    def __str__(self) -> str:
        return f"{self.kind} {self.value} ({self.share:.0%})"


class Precedent(BaseModel):
    id: str
    share: float = Field(description="Of what the tag's own lessons added to its score.")


class Classification(BaseModel):
    id: str | None
    tags: list[str]
    unsure: list[str] = Field(default=[], description="Tags that `precision` held back.")
    scores: dict[str, float]
    model: ModelUsed
    truncated: bool
    text: str | None = None
    body_start: int | None = None
    sentences: list[Sentence] | None = None
    tokens: Tokens | None = None
    evidence: dict[str, list[Evidence]] | None = None
    cues: dict[str, list[Cue]] | None = None
    precedents: dict[str, list[Precedent]] | None = Field(
        None, exclude_if=lambda given: given is None
    )

    def _repr_html_(self) -> str:
        tokens, evidence = self.tokens, self.evidence or {}
        return shaded(
            given={tag: self.scores[tag] for tag in self.tags},
            unsure={tag: self.scores[tag] for tag in self.unsure},
            text=self.text or "",
            words=zip(tokens.start, tokens.end, tokens.rationale, strict=True) if tokens else (),
            reasons=[(span.start, span.end, tag) for tag in evidence for span in evidence[tag]],
            cues={tag: [*map(str, cues)] for tag, cues in (self.cues or {}).items()},
        )


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Failure(BaseModel):
    error: Problem


class Classifications(BaseModel):
    results: list[Classification | Failure]


class Highlight(BaseModel):
    tag: str
    start: int
    end: int
    quote: str


class Taught(BaseModel):
    id: str
    version: int
    rationales: list[Highlight]
    replaced: bool = Field(False, description="Whether a lesson with this id was there before.")


class TaughtBatch(BaseModel):
    ids: list[str]
    version: int
    replaced: int = Field(description="How many took the place of a lesson with the same id.")
    left_out: list[str] = Field(
        default=[],
        description="Inferred lessons on mail that has a lesson, or that whytag had tagged.",
        exclude_if=lambda ids: not ids,
    )
    note: str | None = Field(default=None, description="Advice, as when the mail is not English.")


class Written(BaseModel):
    version: int


class Job(BaseModel):
    id: str
    state: JobState
    progress: float
    model: ModelName
    error: str | None
    report: dict[str, Any] | None = Field(
        None, description="The model's quality beside `accurate`'s, on lessons that neither saw."
    )


class Jobs(BaseModel):
    jobs: list[Job]


class Estimate(BaseModel):
    precision: float
    recall: float
    f1: float


class Tag(BaseModel):
    id: str
    name: str
    description: str | None
    threshold: float
    lessons: int
    declared: bool = Field(description="Whether it stays without lessons, as after a PUT.")
    quality: Estimate | None = None


class Tags(BaseModel):
    tags: list[Tag]


class TagQuality(BaseModel):
    name: str
    lessons: int
    threshold: float | None = Field(description="Null where no score shows the `precision`.")
    precision: float | None
    recall: float | None
    f1: float | None = None


class Offer(BaseModel):
    """What a mailbox would give if it asked for a precision."""

    asked: float
    precision: float | None = Field(description="Null where no tag would be given.")
    recall: float
    coverage: float


class Offers(BaseModel):
    items: list[Offer]


class CurvePoint(BaseModel):
    threshold: float
    precision: float
    recall: float
    coverage: float


class Confusion(BaseModel):
    taught: str
    given: str
    lessons: int
    ids: list[str] = Field(default=[], description="Those lessons, the surest mistake first.")


class Doubt(BaseModel):
    """A lesson whose tags the others contradict."""

    id: str
    tags: list[str]
    likelier: str | None = Field(description="Null where the others say that no tag fits.")
    score: float


class Checked(BaseModel):
    """The owner's verdicts on the tags of the check's random sample."""

    count: int
    precision: float | None
    precision_interval: tuple[float, float] | None


class Sure(BaseModel):
    """How often the best tag was right, where it had at least this score."""

    score: float
    count: int
    precision: float | None
    basis: Basis
    needed: int
    trusted: bool = Field(description="Whether `needed` such answers have shown 90 %.")


class Strays(BaseModel):
    """The arriving mail that fits no tag, beyond what the lessons have of such mail."""

    share: float = Field(ge=0, le=1)
    least_score: float = Field(ge=0, le=1, description="Below it, `precision` gives no tag.")


class Check(BaseModel):
    checked: Checked
    sure: Sure


class Quality(Check):
    """What too few lessons cannot show is null, and `note` says so."""

    model: ModelName
    version: int
    lessons: int
    precision: float | None
    precision_interval: tuple[float, float] | None
    recall: float | None
    coverage: float | None = Field(description="The share of the lessons that get a tag.")
    note: str | None
    tags: list[TagQuality]
    strays: Strays | None = None
    curve: list[CurvePoint]
    confusions: list[Confusion]
    doubts: list[Doubt]
    settled: list[Doubt] = Field(default=[], description="Doubts whose lessons are `settled`.")


class ModelState(BaseModel):
    name: ModelName
    trained: bool
    default: bool
    version: int | None
    stale: bool
    lessons: int
    quality: Estimate | None = None


class EncoderState(BaseModel):
    name: str
    provider: str
    precision: str
    threads: int


class Models(BaseModel):
    models: list[ModelState]
    encoder: EncoderState


class TrainedModels(BaseModel):
    names: list[ModelName]


class Mailbox(BaseModel):
    name: str
    version: int
    model: ModelName
    exclusive: bool
    closed: bool
    precision: float | None = None
    account: str | None = Field(default=None, exclude_if=lambda account: account is None)


class MailboxPage(BaseModel):
    items: list[Mailbox]
    next: str | None


class Pooled(BaseModel):
    ids: list[str] = Field(description="Those now in the pool; a lesson's id is left out.")
    replaced: int = Field(default=0, description="How many of them were there already.")
    size: int


class Kept(BaseModel):
    """An answer in the history."""

    id: str
    subject: str | None
    sender: str | None
    time: datetime = Field(description="When the answer was given.")
    tags: list[str]
    scores: dict[str, float]
    reasons: dict[str, list[str]] = Field(description="Each tag's evidence, as quotes.")
    cues: dict[str, list[Cue]]
    verdict: Verdict | None
    move: KeptMove | None
    undone: bool = Field(description="Whether its tags were taken off the mail again.")
    withdrawn: list[str] = Field(
        default=[],
        description="Tags that only an earlier answer for this mail gave.",
        exclude_if=lambda tags: not tags,
    )


class KeptMessage(Kept):
    message: Message | None = Field(description="Null once it is neither pooled nor a lesson.")


class History(BaseModel):
    items: list[Kept]
    next: str | None


class Suggestion(Classification):
    """Mail worth teaching next, as /classify would answer for it."""

    id: str
    text: str
    sender: str | None = None
    recipients: list[str] | None = None
    list_id: str | None = None
    thread: str | None = None
    kept: Kept | None = Field(default=None, description="In a check, the answer to be judged.")


class Suggestions(BaseModel):
    items: list[Suggestion]
    pool: int = Field(description="How many messages the pool holds.")
    note: str | None = Field(default=None, description="Advice, as when the mail is not English.")


class Key(BaseModel):
    id: str
    scope: KeyScope
    mailbox: str | None
    created: datetime
    suspended: bool = Field(False, description="It opens nothing until it is resumed.")
    key: str | None = Field(None, description="The secret, shown only when it is created.")


class Keys(BaseModel):
    keys: list[Key]
