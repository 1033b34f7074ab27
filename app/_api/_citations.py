"""A submission's citation and its badge."""

from apiflask import APIBlueprint
from flask import Response

from worldboard.app._api import _view_tables
from worldboard.app._api._downloads import download
from worldboard.app._api._openapi import file_response, problems
from worldboard.app._api._queries import SealedQuery
from worldboard.app._badges import badge
from worldboard.app._callers import reader
from worldboard.app._citations import cite
from worldboard.app._current import current_site
from worldboard.schemas import Citation, Standing
from worldboard.store.leaderboards import standings

api = APIBlueprint("citations_api", __name__, tag="Citations")

_PROBLEMS = problems(
    {
        403: "The split is sealed until the version closes.",
        404: "There is no such submission or split.",
        409: "It is private or withdrawn, has no score, or is not in the final standings.",
    }
)


def _standing(id: str, query: SealedQuery) -> Standing:
    return standings.of(current_site(), id, sealed=query.sealed, reader=reader())


@api.get("/submissions/<id>/citation")
@api.input(SealedQuery, location="query", arg_name="query")
@api.output(Citation, description="Plain text, BibTeX, and the facts in them.")
@api.doc(responses=_PROBLEMS)
def get_citation(id: str, query: SealedQuery) -> Citation:
    """Cite a submission"""
    return cite(_standing(id, query))


@api.get("/submissions/<id>/citation.bib")
@api.input(SealedQuery, location="query", arg_name="query")
@api.doc(responses=file_response("text/plain", "One BibTeX entry.") | _PROBLEMS)
def get_bibtex(id: str, query: SealedQuery) -> Response:
    """Cite a submission in BibTeX"""
    return Response(cite(_standing(id, query)).bibtex, mimetype="text/plain")


@api.get("/submissions/<id>/citation.csv")
@api.input(SealedQuery, location="query", arg_name="query")
@api.doc(responses=file_response("text/csv", "One row.") | _PROBLEMS)
def export_citation(id: str, query: SealedQuery) -> Response:
    """Export a citation as CSV"""
    citation = cite(_standing(id, query))
    return download(_view_tables.citation(citation), citation, citation.submission)


@api.get("/submissions/<id>/badge.svg")
@api.input(SealedQuery, location="query", arg_name="query")
@api.doc(responses=file_response("image/svg+xml", "The badge.") | _PROBLEMS)
def get_badge(id: str, query: SealedQuery) -> Response:
    """Draw a submission's badge

    It shows the version, the score with its interval, and the range of ranks that the data allow.
    """
    return Response(badge(_standing(id, query)), mimetype="image/svg+xml")
