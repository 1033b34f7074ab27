"""What can go wrong with a request, and how each API says so."""

from worldboard.errors import PlatformError
from worldboard.gateway._config import ApiKind
from worldboard.gateway._json import Json

ANTHROPIC_ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    500: "api_error",
    504: "timeout_error",
    529: "overloaded_error",
}


class Outage(PlatformError):
    """An upstream failed an episode, which is to be played again."""


class Abandoned(Exception):
    """The episode ended while a request was under way."""


class Refusal(Exception):
    """An error for the agent. Sending the request again would not help."""

    def __init__(self, status: int, code: str, message: str, param: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.param = param

    def body(self, api: ApiKind) -> Json:
        if api == "anthropic":
            kind = ANTHROPIC_ERRORS.get(self.status, ANTHROPIC_ERRORS[self._family])
            error = {"type": kind, "message": str(self), "code": self.code}
            return {"type": "error", "error": error}
        kind = "server_error" if self._family == 500 else "invalid_request_error"
        return {
            "error": {"message": str(self), "type": kind, "param": self.param, "code": self.code}
        }

    @property
    def _family(self) -> int:
        return 500 if self.status >= 500 else 400


def invalid(message: str, param: str | None = None) -> Refusal:
    return Refusal(400, "invalid_request", message, param)
