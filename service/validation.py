"""From what pydantic objects to, to an error that names the field and never repeats the input."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from service.errors import Invalid, within

Fields = TypeVar("Fields", bound=BaseModel)


def validate(kind: type[Fields], given: object, pointer: str = "") -> Fields:
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        first = error.errors(include_input=False, include_url=False, include_context=False)[0]
    steps = [str(step)[:100].replace("~", "~0").replace("/", "~1") for step in first["loc"]]
    cause = first["msg"].removeprefix("Value error, ")
    code = "invalid_field"
    if first["type"] == "extra_forbidden":
        code, cause = "unknown_field", "there is no such field"
    with within(pointer):
        detail = f"{'/'.join(steps)}: {cause}." if steps else f"{cause[:1].upper()}{cause[1:]}."
        raise Invalid(code, detail, "".join(f"/{step}" for step in steps))
