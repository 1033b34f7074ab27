"""Benchmarks, their boards, and the views of a board."""

from typing import TypeVar

from worldboard.client._connection import route
from worldboard.client._reading import Reader
from worldboard.schemas import (
    Agreement,
    Benchmark,
    BenchmarkPage,
    BoardHead,
    Citation,
    Comparison,
    CostBoard,
    Leaderboard,
    LeadGraph,
    Timeline,
    View,
)
from worldboard.schemas.cards import Card

_THE_BOARD = View()

_Shown = TypeVar("_Shown", bound=BoardHead)


class BoardCalls(Reader):
    def benchmarks(self) -> list[Benchmark]:
        """The latest version of each."""
        return list(self._walk(BenchmarkPage, lambda each: each.slug, route("benchmarks")))

    def benchmark(self, slug: str, version: int | None = None) -> Benchmark:
        return self._get(Benchmark, route("benchmarks", slug), version=version)

    def card(self, slug: str, version: int | None = None) -> Card:
        """What it measures, its rules, limits, baselines and source."""
        return self._get(Card, route("benchmarks", slug, "card"), version=version)

    def leaderboard(
        self,
        slug: str,
        version: int | None = None,
        view: View = _THE_BOARD,
        *,
        top: int | None = None,
    ) -> Leaderboard:
        """With all its entries, or the `top` ones. `View.of(family="planning")` is a view."""
        # Not page by page: ranks from two moments would contradict each other.
        return self._view(Leaderboard, "leaderboard.json", slug, version, view, top=top)

    def compare(
        self, slug: str, a: str, b: str, *, version: int | None = None, view: View = _THE_BOARD
    ) -> Comparison:
        """Two entries, by the ids of their submissions, task by task."""
        return self._view(Comparison, "compare", slug, version, view, a=a, b=b)

    def costs(
        self,
        slug: str,
        cost: str | None = None,
        *,
        version: int | None = None,
        view: View = _THE_BOARD,
    ) -> CostBoard:
        """Score against `seconds`, or another key of the entries' `cost`, with the Pareto front."""
        return self._view(CostBoard, "cost", slug, version, view, cost=cost)

    def progress(self, slug: str, *, version: int | None = None, sealed: bool = False) -> Timeline:
        """Public submissions in order, with the records marked."""
        return self._view(Timeline, "progress", slug, version, View(sealed=sealed))

    def agreement(
        self,
        slug: str,
        other: str,
        *,
        version: int | None = None,
        other_version: int | None = None,
        view: View = _THE_BOARD,
    ) -> Agreement:
        """Spearman's rho between a view of one board and another board itself."""
        return self._view(
            Agreement, "agreement", slug, version, view, other=other, other_version=other_version
        )

    def graph(
        self,
        slug: str,
        top: int | None = None,
        *,
        version: int | None = None,
        view: View = _THE_BOARD,
    ) -> LeadGraph:
        """Which of the top entries is significantly better than which."""
        return self._view(LeadGraph, "graph", slug, version, view, top=top)

    def citation(self, submission_id: str, *, sealed: bool = False) -> Citation:
        """Plain text, BibTeX and the address of a badge."""
        path = route("submissions", submission_id, "citation")
        return self._get(Citation, path, **View(sealed=sealed).query)

    def _view(
        self,
        shape: type[_Shown],
        name: str,
        slug: str,
        version: int | None,
        view: View,
        **query: str | int | None,
    ) -> _Shown:
        path = route("benchmarks", slug, name)
        return self._get(shape, path, version=version, **view.query, **query)
