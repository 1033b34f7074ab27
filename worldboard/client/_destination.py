"""What can be known of a submission's fate before it is sent."""

from dataclasses import dataclass

from worldboard.errors import ConflictError, ForbiddenError, TooLargeError
from worldboard.limits import MIB
from worldboard.schemas import Benchmark
from worldboard.schemas.accounts import Caller
from worldboard.schemas.names import name_key


@dataclass(frozen=True)
class Destination:
    """Each check raises InputError, and only where the site would refuse too."""

    caller: Caller
    benchmark: Benchmark

    def check_sender(self, team: str | None) -> None:
        if self.caller.scope == "read":
            raise ForbiddenError(
                "This token may only read. Make one that may submit, on your account page."
            )
        if team and name_key(team) not in map(name_key, self.caller.teams):
            raise ForbiddenError(
                f"You are in no team called {team!r}. Use one of: {', '.join(self.caller.teams)}."
            )

    def check_open(self) -> None:
        if self.benchmark.is_over:
            raise ConflictError(
                f"{self.benchmark.slug} v{self.benchmark.version} has closed, and its board takes "
                "no more entries. Choose a version that is open."
            )

    def check_size(self, size: int) -> None:
        if size > self.caller.max_upload_bytes:
            raise TooLargeError.past(self.caller.max_upload_bytes // MIB)
