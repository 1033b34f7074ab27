"""A method's profile across benchmarks."""

from worldboard.client._connection import Connection, route
from worldboard.schemas.methods import Method, MethodPage, MethodSummary

_LARGEST_PAGE = 1000


class MethodCalls(Connection):
    def methods(self, team: str | None = None) -> list[MethodSummary]:
        """Every team's entries under one name, or only this team's."""
        page = self._get(MethodPage, route("methods"), team=team, limit=_LARGEST_PAGE)
        items = list(page.items)
        while page.next:
            page = self._get(MethodPage, self._follow(page.next))
            items += page.items
        return items

    def method(self, team: str, name: str) -> Method:
        """Its entry on each benchmark. `team` and `name` are those of any of its entries."""
        return self._get(Method, route("methods", "profile"), team=team, name=name)
