"""A submission's badge, for a README."""

from typing import NamedTuple

from flask import render_template

from worldboard.app._citations import board_name, rank_words
from worldboard.app._lettering import for_xml, width
from worldboard.schemas import Standing
from worldboard.schemas.notation import bracketed, score

_LONGEST_NAME = 32
_PADDING = 7


class _Part(NamedTuple):
    text: str
    left: int
    width: int


def badge(standing: Standing) -> str:
    name = for_xml(standing.name)
    if len(name) > _LONGEST_NAME:
        name = f"{name[: _LONGEST_NAME - 1]}…"
    estimate = f"{score(standing.score)} {bracketed(standing.ci) or '(no interval)'}"
    figures = " · ".join(filter(None, (estimate, rank_words(standing))))
    parts, left = [], 0
    for text in (board_name(standing), name, figures):
        parts.append(_Part(text, left, round(width(text)) + 2 * _PADDING))
        left += parts[-1].width
    return render_template("badge.svg", parts=parts, width=left, padding=_PADDING)
