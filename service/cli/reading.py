"""The flags of every command that reads files, and the progress bar over them."""

import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer
import webencodings
from rich.console import Console
from rich.progress import Progress

from service.files import Entry, Reading, read_entries
from service.files.reading import Format
from whytag.types import clean_name

FILES_HELP = (
    "Mail (.eml, mbox, Maildir, a folder), JSON Lines, JSON, CSV, TSV or text. - is standard input."
)
Files = Annotated[list[Path], typer.Argument(help=FILES_HELP, metavar="FILE...")]


def _encoding(label: str) -> str:
    encoding = webencodings.lookup(label.encode(errors="replace").decode())
    if encoding is None or encoding.name in ("replacement", "x-user-defined"):
        raise typer.BadParameter("use a name that browsers know, such as windows-1252 or shift_jis")
    return label


def _delimiter(value: str | None) -> str | None:
    value = "\t" if value in ("tab", "\\t") else value
    if value is not None and (len(value) != 1 or value in '" \r\n'):
        raise typer.BadParameter("give one character other than a quote or a space, or 'tab'")
    return value


def _tags(names: list[str] | None) -> list[str]:
    try:
        return [clean_name(name) for name in names or ()]
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def _flag(
    name: str, kind: Any, help: str, default: Any = None, callback: Any = None
) -> inspect.Parameter:
    option = typer.Option(help=help, callback=callback, rich_help_panel="Reading files")
    annotation = Annotated[kind, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


Text, Texts = str | None, list[str] | None
MESSAGE_FLAGS = [
    _flag("format", Format | None, "What the files are, where their name and start mislead."),
    _flag(
        "encoding", str, "Of tables, JSON and text without a byte-order mark.", "utf-8", _encoding
    ),
    _flag(
        "delimiter", Text, "Between a table's cells, if not one of , ; | and tab.", None, _delimiter
    ),
    _flag("text_column", Text, "The column or key with the body."),
    _flag("subject_column", Text, "The column or key with the subject."),
    _flag("sender_column", Text, "The column or key with the sender."),
    _flag("id_column", Text, 'The column or key with the id; "" for none.'),
    _flag("include_label", Texts, "Only these labels are tags. Naming Spam or Trash reads it."),
    _flag("skip_label", Texts, "Leave out mail with this label, as with Spam and Trash."),
]
LESSON_FLAGS = [
    _flag("tag", Texts, "Give every message this tag, beside its own.", None, _tags),
    _flag("exclude_label", Texts, "This label is no tag. Label flags repeat, and take * and ?."),
    _flag("tags_column", Text, "The column or key with the tags."),
    _flag("tag_separator", Text, "Between the tags in a cell, if not one of , ; |"),
    _flag("highlight_column", Text, "The column or key with the quotes that are the reasons."),
]

Command = Callable[..., None]


def _with_flags(flags: list[inspect.Parameter], command: Command) -> Command:
    @wraps(command)
    def with_flags(*arguments: Any, **values: Any) -> None:
        chosen = {flag.name: values.pop(flag.name) for flag in flags}
        reading = Reading(**{name: value for name, value in chosen.items() if value is not None})
        command(*arguments, reading=reading, **values)

    signature = inspect.signature(command)
    own = [parameter for parameter in signature.parameters.values() if parameter.name != "reading"]
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in own + flags]
    vars(with_flags)["__signature__"] = signature.replace(parameters=parameters)
    with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_flags


def with_reading(command: Command) -> Command:
    """The function takes `reading: Reading`, and the command gets its fields as flags."""
    return _with_flags(LESSON_FLAGS + MESSAGE_FLAGS, command)


def with_message_reading(command: Command) -> Command:
    """Like `with_reading`, for a command that has no use for tags."""
    return _with_flags(MESSAGE_FLAGS, command)


def read_with_progress(
    files: Sequence[Path], reading: Reading, shown: bool = True
) -> Iterator[Entry]:
    hidden = not (shown and sys.stderr.isatty())
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=hidden, redirect_stdout=False) as bar:
        task = bar.add_task("Reading", total=None)
        yield from read_entries(
            files, reading, lambda done, total: bar.update(task, completed=done, total=total)
        )
