"""The language models of a site, and the keys to them."""

from worldboard.client._connection import Connection, route
from worldboard.schemas import SpendingList, UpstreamList


class GatewayCalls(Connection):
    def upstreams(self) -> UpstreamList:
        return self._get(UpstreamList, route("upstreams"))

    def set_key(
        self, upstream: str, key: str, *, team: str | None = None, organiser: bool = False
    ) -> UpstreamList:
        """For your default team, unless another or the organiser is named."""
        order = {"key": key, "team": team, "organiser": organiser}
        return self._idempotent(
            UpstreamList, "PUT", route("upstreams", upstream, "key"), json=order
        )

    def remove_key(
        self, upstream: str, *, team: str | None = None, organiser: bool = False
    ) -> UpstreamList:
        owner = {"team": team, "organiser": organiser}
        return self._call(UpstreamList, "DELETE", route("upstreams", upstream, "key"), json=owner)

    def spending(self) -> SpendingList:
        """For admins."""
        return self._get(SpendingList, route("spending"))
