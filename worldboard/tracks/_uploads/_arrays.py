"""Reads npy, whole or a row at a time. The header is checked before any data is touched."""

import io
import math
import warnings
from dataclasses import dataclass, replace
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldboard.errors import SubmissionError
from worldboard.limits import MIB
from worldboard.tracks._uploads._archives import Member
from worldboard.tracks._uploads._blobs import Blob
from worldboard.tracks._uploads._kinds import Kind, kind_of_content
from worldboard.tracks._uploads._refusals import NO_PICKLES, check_bytes, damaged

_LONGEST_HEADER = 4096


@dataclass(frozen=True)
class StoredArray:
    name: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    is_fortran: bool
    blob: Blob
    start: int

    @classmethod
    def of(cls, member: Member) -> "StoredArray":
        blob = member.open()
        head = io.BytesIO(blob.read(0, _LONGEST_HEADER))
        if kind_of_content(head.getvalue()) is Kind.PICKLE:
            raise SubmissionError(f"{member.name} is a pickle. {NO_PICKLES}")
        try:
            is_first_version = np.lib.format.read_magic(head) == (1, 0)
            with warnings.catch_warnings(action="ignore"):
                if is_first_version:
                    shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(head)
                else:
                    shape, is_fortran, dtype = np.lib.format.read_array_header_2_0(head)
        except (LookupError, RecursionError, SyntaxError, TokenError, TypeError, ValueError):
            raise damaged(member.name, "it has no npy header") from None
        if dtype.hasobject:
            raise SubmissionError(
                f"{member.name} holds pickled Python objects, as numpy makes of a dict or of "
                f"arrays of unequal shapes. {NO_PICKLES}"
            )
        array = cls(member.name, tuple(map(int, shape)), dtype, is_fortran, blob, head.tell())
        if not all(0 <= length < 2**63 for length in shape) or len(shape) > 8:
            raise damaged(member.name, f"its shape is {list(shape)}")
        if member.size is not None and array.start + array.bytes > member.size:
            raise damaged(
                member.name, f"it declares {array.described}, but has {member.size:,} bytes"
            )
        return array

    @property
    def bytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    def described(self) -> str:
        return f"{self.dtype.name} {list(self.shape)}"

    def row(self, index: int) -> "StoredArray":
        if self.is_fortran:
            raise SubmissionError(
                f"{self.name} is in Fortran order, which scatters each rollout over the whole "
                "file. Save numpy.ascontiguousarray(it)."
            )
        row = replace(self, name=f"row {index} of {self.name}", shape=self.shape[1:])
        return replace(row, start=self.start + index * row.bytes)

    def numbers(self) -> NDArray[Any]:
        if self.dtype.kind not in "uif":
            raise SubmissionError(
                f"{self.name} is of type {self.dtype.name}, which is no plain number. Save uint8 "
                "or float32."
            )
        return self.load()

    def texts(self) -> list[str]:
        if self.bytes > 16 * MIB or self.dtype.kind not in "USuib" or not self.dtype.itemsize:
            raise SubmissionError(f"{self.name} is {self.described}. Save a list of strings.")
        try:
            return [str(each) for each in self.load().astype(str).ravel().tolist()]
        except (SystemError, ValueError):
            raise damaged(self.name, "its text cannot be decoded") from None

    def load(self) -> NDArray[Any]:
        # An empty array can still declare axes that numpy cannot count.
        span = math.prod(max(length, 1) for length in self.shape) * self.dtype.itemsize
        check_bytes(span, f"{self.name}, {self.described},")
        data = np.empty(self.bytes, np.uint8)
        for offset in range(0, len(data), MIB):
            count = min(MIB, len(data) - offset)
            piece = self.blob.read(self.start + offset, count)
            if len(piece) < count:
                raise damaged(self.name, "")
            data[offset : offset + count] = np.frombuffer(piece, np.uint8)
        return data.view(self.dtype).reshape(self.shape, order="F" if self.is_fortran else "C")
