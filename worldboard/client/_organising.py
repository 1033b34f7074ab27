"""Versions: what anyone may read of them, and what an organiser does with them."""

import os
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar

from pydantic import ValidationError

from worldboard.client._connection import Connection, route
from worldboard.errors import DatasetError, InputError
from worldboard.schemas import (
    Assessment,
    Benchmark,
    Changes,
    DataImport,
    DataImportList,
    DryRun,
    History,
    ImportOrder,
    Order,
    Reruns,
    Retirement,
    Snapshot,
    Terms,
    VersionRecord,
)

_Order = TypeVar("_Order", bound=Order)
_Form = dict[str, tuple[str | None, bytes | IO[bytes]]]

_POLL_SECONDS = 1


class OrganiserCalls(Connection):
    def versions(self, slug: str) -> list[VersionRecord]:
        """Newest first. An organiser gets drafts too."""
        return self._get(History, route("benchmarks", slug, "versions")).items

    def changes(self, slug: str, old: int | None = None, new: int | None = None) -> Changes:
        """By default, between the latest version and the one before it."""
        return self._get(Changes, route("benchmarks", slug, "changes"), old=old, new=new)

    def snapshot(self, snapshot_id: str) -> Snapshot:
        return self._get(Snapshot, route("snapshots", snapshot_id))

    def dry_run(self, path: str | os.PathLike[str] | None = None, **fields: Any) -> DryRun:
        """Whether it could rank. It takes what `order_import` does, and waits for a worker."""
        done = self._succeeded(self.order_import(path, **fields | {"dry_run": True}))
        assert done.report is not None
        return done.report

    def import_benchmark(
        self, path: str | os.PathLike[str] | None = None, **fields: Any
    ) -> Benchmark:
        """Make a draft, for `publish_version`. It takes what `order_import` does, and waits."""
        if fields.get("dry_run"):
            raise InputError("import_benchmark makes a draft. Call dry_run in its place.")
        done = self._succeeded(self.order_import(path, **fields))
        return self._get(Benchmark, route("benchmarks", done.benchmark), version=done.version)

    def order_import(self, path: str | os.PathLike[str] | None = None, **fields: Any) -> DataImport:
        """Upload a benchmark.toml with the data that it names, or a folder, or an archive.

        `fields` are those of `ImportOrder`, and go before the file's. `hub_id` and `shipped` need
        no path.
        """
        with _form_for(None if path is None else Path(path), _checked(ImportOrder, fields)) as form:
            # Asked first, so that a wrong token does not cost a long upload.
            self.imports()
            return self._call(DataImport, "POST", route("imports"), files=form)

    def draft_from_dry_run(self, import_id: int, *, baselines: bool | None = None) -> DataImport:
        """Order the draft that a dry run tried, with no second upload."""
        path = route("imports", str(import_id), "draft")
        return self._call(DataImport, "POST", path, json={"baselines": baselines})

    def imports(self) -> list[DataImport]:
        """The latest, newest first."""
        return self._get(DataImportList, route("imports")).items

    def get_import(self, import_id: int) -> DataImport:
        return self._get(DataImport, route("imports", str(import_id)))

    def wait_for_import(self, import_id: int) -> DataImport:
        """Until it has succeeded or failed."""
        while not (found := self.patiently(partial(self.get_import, import_id))).ended:
            time.sleep(_POLL_SECONDS)
        return found

    def assessment(self, slug: str, version: int) -> Assessment:
        """Whether it can rank, from its baselines and a draft's trials."""
        return self._get(Assessment, _route(slug, version, "assessment"))

    def set_terms(self, slug: str, version: int, **terms: Any) -> Benchmark:
        """The fields of `Terms`. One that is left out stays as it is."""
        given = _checked(Terms, terms).model_dump(exclude_unset=True)
        return self._idempotent(Benchmark, "PATCH", _route(slug, version), json=given)

    def publish_version(self, slug: str, version: int) -> Benchmark:
        return self._call(Benchmark, "POST", _route(slug, version, "publish"))

    def discard_version(self, slug: str, version: int) -> Benchmark:
        """Delete a draft and its submissions."""
        return self._call(Benchmark, "POST", _route(slug, version, "discard"))

    def close_version(self, slug: str, version: int) -> Benchmark:
        return self._call(Benchmark, "POST", _route(slug, version, "close"))

    def retirement(self, slug: str, version: int) -> Retirement:
        """What retiring it would make public."""
        return self._get(Retirement, _route(slug, version, "retire"))

    def retire_version(self, slug: str, version: int, *, confirm: bool = False) -> Benchmark:
        """It makes hidden episodes public for good, so it is refused without `confirm`."""
        path = _route(slug, version, "retire")
        return self._call(Benchmark, "POST", path, json={"confirm": confirm})

    def rerun(
        self, slug: str, version: int, *, source: int | None = None, all_scored: bool = False
    ) -> Reruns:
        """Score another version's entries on this one: by default, those of the one before."""
        order = {"source": source, "all_scored": all_scored}
        return self._call(Reruns, "POST", _route(slug, version, "reruns"), json=order)

    def take_snapshot(
        self, slug: str, version: int, label: str, *, sealed: bool = False
    ) -> Snapshot:
        order = {"label": label, "sealed": sealed}
        return self._call(Snapshot, "POST", _route(slug, version, "snapshots"), json=order)

    def _succeeded(self, ordered: DataImport) -> DataImport:
        if (done := self.wait_for_import(ordered.id)).error is not None:
            raise DatasetError(done.error)
        return done


def _route(slug: str, version: int, *step: str) -> str:
    return route("benchmarks", slug, "versions", str(version), *step)


def _checked(kind: type[_Order], fields: dict[str, Any]) -> _Order:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        known = f"Use: {', '.join(kind.model_fields)}"
        why = known if fault["type"] == "extra_forbidden" else fault["msg"]
        raise InputError(f"Correct {fault['loc'][0]!r}. {why}.") from None


@contextmanager
def _form_for(path: Path | None, order: ImportOrder) -> Iterator[_Form]:
    """The data goes as a zip, and the fields say where it lies in that."""
    from worldboard import publishing

    fields, files = order.model_dump(exclude_unset=True, exclude_none=True), _Form()
    with ExitStack() as stack:
        if path is not None:
            if not path.exists():
                raise DatasetError(f"{path} does not exist. For a hub's data set, give `hub_id`.")
            materials = stack.enter_context(publishing.gather(path, order))
            if materials.file is not None:
                files["toml"] = Path(materials.file.name).name, materials.file.content
            packed = stack.enter_context(tempfile.TemporaryFile())
            with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
                places = materials.pack(archive)
            if places:
                fields |= places
                files["file"] = f"{materials.order.benchmark or 'data'}.zip", packed
        # As parts with no file name, since httpx sends a form without any as another type.
        yield {name: (None, str(value).encode()) for name, value in fields.items()} | files
