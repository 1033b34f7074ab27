"""A method's profile across benchmarks."""

from worldboard.client._connection import route
from worldboard.client._reading import Reader
from worldboard.schemas.methods import Method, MethodPage, MethodSummary

_LARGEST_PAGE = 1000


class MethodCalls(Reader):
    def methods(self, team: str | None = None) -> list[MethodSummary]:
        """Every team's entries under one name, or only this team's."""
        walk = self._walk(
            MethodPage,
            lambda each: (each.team, each.name),
            route("methods"),
            team=team,
            limit=_LARGEST_PAGE,
        )
        return list(walk)

    def method(self, team: str, name: str) -> Method:
        """Its entry on each benchmark. `team` and `name` are those of any of its entries."""
        return self._get(Method, route("methods", "profile"), team=team, name=name)
