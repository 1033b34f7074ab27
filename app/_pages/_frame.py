"""What the pages of one board share: its version, the chosen view, and links that keep both."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from flask import request, url_for

from worldboard.app._api._queries import ViewQuery
from worldboard.app._callers import visitor
from worldboard.app._current import current_site
from worldboard.schemas import Benchmark, View
from worldboard.store.leaderboards import boards, views
from worldboard.store.playing import plays
from worldboard.store.versions import benchmarks


@dataclass(frozen=True)
class Frame:
    benchmark: Benchmark
    view: View
    """With no `aggregate` where it is the version's own."""
    groups: dict[str, list[str]]

    @property
    def aggregates(self) -> tuple[str, ...]:
        return views.aggregates(self.benchmark.aggregate)

    @property
    def playable(self) -> bool:
        return self.benchmark.state != "draft" and plays.playable(current_site(), self.benchmark)

    @classmethod
    def of(cls, slug: str, version: int | None, query: ViewQuery) -> "Frame":
        """A version in the path goes before one in the query. Raises InputError."""
        site, reader, view = current_site(), visitor(), query.view
        benchmark = benchmarks.get(
            site, slug, query.version if version is None else version, reader
        )
        groups = boards.groups(site, slug, benchmark.version, sealed=view.sealed, reader=reader)
        return cls(benchmark, _shortest(view, benchmark), groups)

    def opened(self) -> AbstractContextManager[boards.Board]:
        slug, version = self.benchmark.slug, self.benchmark.version
        return boards.opened(current_site(), slug, version, self.view, visitor())

    def link(self, endpoint: str, **parameters: Any) -> str:
        """Another page or export of this version and view."""
        return self._address(endpoint, self.view, parameters)

    def switched(self, parameters: dict[str, Any], endpoint: str = "", **changes: Any) -> str:
        """This page, or `endpoint`, in a view with these fields changed."""
        view = _shortest(self.view.model_copy(update=changes), self.benchmark)
        return self._address(endpoint or request.endpoint or "", view, parameters)

    def _address(self, endpoint: str, view: View, parameters: dict[str, Any]) -> str:
        slug, version = self.benchmark.slug, self.benchmark.version
        query: dict[str, Any] = {**view.query, **parameters}
        return url_for(endpoint, slug=slug, version=version, **query)


def _shortest(view: View, benchmark: Benchmark) -> View:
    is_own = view.aggregate == benchmark.aggregate
    return view.model_copy(update={"aggregate": None}) if is_own else view
