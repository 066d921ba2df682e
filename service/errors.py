"""The errors that a user can meet. Each becomes problem+json or an exit status."""

from whytag.types import Problem


class ServiceError(Exception):
    """`detail` names the cause and never repeats a message's text."""

    status = 500
    title = "Internal error"
    retry_after: int | None = None

    def __init__(self, code: str, detail: str, pointer: str | None = None) -> None:
        super().__init__(detail)
        self.code, self.detail, self.pointer = code, detail, pointer

    def within(self, prefix: str) -> "ServiceError":
        """The same error, for a field that is nested under `prefix`."""
        return type(self)(self.code, self.detail, prefix + (self.pointer or ""))

    def problem(self) -> Problem:
        return Problem(
            title=self.title,
            status=self.status,
            code=self.code,
            detail=self.detail,
            pointer=self.pointer,
        )


class Malformed(ServiceError):
    status, title = 400, "Malformed request"


class Unauthorized(ServiceError):
    status, title = 401, "A key is needed"


class Forbidden(ServiceError):
    status, title = 403, "Forbidden"


class NotFound(ServiceError):
    status, title = 404, "Not found"


class MethodNotAllowed(ServiceError):
    status, title = 405, "Method not allowed"


class Conflict(ServiceError):
    status, title = 409, "Conflict"


class TooLarge(ServiceError):
    status, title = 413, "Past a limit"


class Invalid(ServiceError):
    status, title = 422, "Invalid request"


class Overloaded(ServiceError):
    status, title, retry_after = 429, "Too many requests", 1


class Unavailable(ServiceError):
    status, title, retry_after = 503, "Unavailable for now", 5


class OutOfSpace(ServiceError):
    status, title = 507, "Out of space"
