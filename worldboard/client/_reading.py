"""Reads that are more than one JSON answer: lists in pages, text and files."""

import os
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

from worldboard.client._connection import Connection, given

_Item_co = TypeVar("_Item_co", covariant=True)
_Item = TypeVar("_Item")


class _Page(Protocol[_Item_co]):
    @property
    def items(self) -> Sequence[_Item_co]: ...
    @property
    def next(self) -> str | None: ...


class Reader(Connection):
    def _walk(
        self,
        shape: type[_Page[_Item]],
        key: Callable[[_Item], Hashable],
        path: str,
        **query: str | int | None,
    ) -> Iterator[_Item]:
        """Fetches a page when it is needed. An item that an arrival shifts still comes once."""
        model: Any = shape
        seen: set[Hashable] = set()
        page = self._get(model, path, **query)
        while True:
            yield from (item for item in page.items if key(item) not in seen)
            if not page.next:
                return
            seen.update(map(key, page.items))
            page = self._get(model, self._follow(page.next))

    def _read(self, path: str, **query: str | int | None) -> bytes:
        def read() -> bytes:
            with self._request("GET", path, params=given(query)) as response:
                return response.read()

        return self._retrying(read)

    def _save(
        self,
        path: str,
        destination: str | os.PathLike[str],
        on_progress: Callable[[int], None] = lambda _received: None,
        /,
        **query: str | int | None,
    ) -> Path:
        """Whole, or not at all."""
        target = Path(destination)
        partial = target.with_name(f"{target.name}.partial")

        def download() -> None:
            asked = self._request("GET", path, params=given(query))
            with asked as response, partial.open("wb") as file:
                for data in response.iter_bytes():
                    file.write(data)
                    on_progress(file.tell())

        try:
            self._retrying(download)
            return partial.replace(target)
        except OSError as error:
            # The caller knows nothing of the partial file.
            raise OSError(error.errno, error.strerror, str(target)) from None
        finally:
            partial.unlink(missing_ok=True)
