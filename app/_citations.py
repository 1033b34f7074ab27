"""How a submission is cited: in plain text, in BibTeX and in a README."""

from datetime import UTC, datetime

from flask import url_for

from worldboard.app._security import public_url
from worldboard.app._tex import escaped
from worldboard.schemas import Citation, Standing
from worldboard.schemas.notation import interval, ranks, score


def cite(standing: Standing) -> Citation:
    id, sealed = standing.submission, "true" if standing.view.sealed else None
    # Not the board, where a better submission of the same name may take this one's place.
    url = public_url(url_for("submissions.submission", id=id))
    badge_url = public_url(url_for("citations_api.get_badge", id=id, sealed=sealed))
    title = f"{standing.name} on {board_name(standing)}"
    year, note = standing.submitted_at.year, _note(standing)
    fields = {
        "author": _as_author(standing.team),
        "title": _as_title(title),
        "howpublished": "Worldboard",
        "year": year,
        "url": url,
        "note": escaped(note),
    }
    key = f"worldboard-{id}{'-final' * standing.view.sealed}"
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
    return Citation(
        **dict(standing),
        text=f"{standing.team} ({year}). {title}. Worldboard. {note}. {url}",
        bibtex=f"@misc{{{key},\n{lines}}}\n",
        url=url,
        badge_url=badge_url,
        markdown=f"[![Worldboard: {board_name(standing)}]({badge_url})]({url})",
    )


def board_name(standing: Standing) -> str:
    remark = "final standings" if standing.view.sealed else "" if standing.hidden else "public data"
    return f"{standing.benchmark} v{standing.version}{f' ({remark})' if remark else ''}"


def rank_words(standing: Standing) -> str | None:
    """Always the range that the data allow. None where there is no rank to speak of."""
    if standing.rank_ci is None or standing.total < 2:
        return None
    return f"rank {ranks(standing.rank_ci)} of {standing.total}"


def _as_author(team: str) -> str:
    """In braces, so that it is not read as people."""
    text = escaped(team)
    # Styles that label by three letters would cut a command, unless the group begins with one.
    is_cut = "\\" in text.replace("{", "").replace("}", "")[:3]
    return rf"{{\relax {text}}}" if is_cut else f"{{{text}}}"


def _as_title(title: str) -> str:
    """In braces, so that it keeps its case. A group that begins with a command would not."""
    text = escaped(title)
    return f"{{{{}}{text}}}" if text.startswith("\\") else f"{{{text}}}"


def _note(standing: Standing) -> str:
    ci, rank = standing.ci, rank_words(standing)
    spread = f"95% interval {interval(ci)}" if ci else "too little data for an interval"
    ranked = f"; {rank} on {datetime.now(UTC):%Y-%m-%d}" if rank else ""
    return (
        f"Score {score(standing.score)}, {spread}{ranked}. "
        f"Submission {standing.submission}, version digest {standing.digest[:12]}"
    )
