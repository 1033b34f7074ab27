"""What the API and the boards' pages read from a query, and how a list leads to its next page."""

from datetime import UTC, datetime, timedelta
from typing import Any

from flask import request, url_for
from pydantic import BaseModel, ConfigDict, Field

from worldboard.schemas import Submission, View

_LARGEST = 10**9
_EPOCH = datetime.fromtimestamp(0, UTC)
_MICROSECOND = timedelta(microseconds=1)


class _Query(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class PageQuery(_Query):
    limit: int = Field(default=100, ge=1, le=1000)
    """The most items on one page."""
    offset: int = Field(default=0, ge=0, le=_LARGEST)
    """How many items to skip."""

    def next_page(self, *, more: bool, **pinned: Any) -> str | None:
        if not more:
            return None
        return url_for(
            request.endpoint or "", **pinned, limit=self.limit, offset=self.offset + self.limit
        )


class VersionQuery(_Query):
    version: int | None = Field(default=None, ge=0, le=_LARGEST)
    """The latest, if left out."""


class SealedQuery(_Query):
    sealed: bool = False
    """The final standings, on the sealed split, once the version has closed."""


class ViewQuery(SealedQuery, VersionQuery):
    family: str | None = None
    """Only this family's tasks, as in `planning`."""
    world: str | None = None
    """Only this world's tasks."""
    group: str | None = None
    """Only these tasks, by any grouping, as in `chance:stochastic`."""
    aggregate: str | None = None
    """`mean`, `iqm`, `median` or `optimality_gap`. The version's own, such as `best_run`, if left
    out."""

    @property
    def view(self) -> View:
        """Raises InputError."""
        return View.of(
            family=self.family,
            world=self.world,
            group=self.group,
            aggregate=self.aggregate,
            sealed=self.sealed,
        )


class BoardQuery(PageQuery, ViewQuery):
    pass


class TopQuery(_Query):
    top: int | None = Field(default=None, ge=1, le=_LARGEST)
    """Only this many of the best entries. All, if left out."""


class ExportQuery(TopQuery, ViewQuery):
    pass


class ComparisonQuery(ViewQuery):
    a: str | None = None
    """An entry's `submission`. The best other entry, if left out."""
    b: str | None = None
    """Likewise."""


class CostQuery(ViewQuery):
    cost: str | None = Field(default=None, max_length=100)
    """A key of an entry's `cost`, such as `calls`. `seconds`, if left out."""


class OtherVersionQuery(ViewQuery):
    other_version: int | None = Field(default=None, ge=0, le=_LARGEST)
    """Of the other benchmark. Its latest, if left out."""


class AgreementQuery(OtherVersionQuery):
    other: str
    """The other benchmark's slug. It may be this one's."""


class GraphQuery(ViewQuery):
    top: int = Field(default=20, ge=1, le=100)
    """How many of the best entries to include."""


class SubmissionsQuery(PageQuery):
    benchmark: str | None = None
    """A slug: only the submissions to this benchmark."""
    after: str | None = Field(default=None, pattern=r"^[0-9]{1,17}-[0-9a-f]{16}$")
    """Where the page before ended, as its `next` gives it. Arrivals do not shift that."""

    @property
    def last_read(self) -> tuple[datetime, str] | None:
        microseconds, _, id = (self.after or "").partition("-")
        return (_EPOCH + int(microseconds) * _MICROSECOND, id) if id else None

    def page_after(self, last: Submission) -> str:
        after = f"{(last.submitted_at - _EPOCH) // _MICROSECOND}-{last.id}"
        slug = self.benchmark or None
        return url_for(request.endpoint or "", benchmark=slug, limit=self.limit, after=after)
