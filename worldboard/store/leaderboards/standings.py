"""Where one submission stands, for its citation and its badge."""

from worldboard import schemas
from worldboard.errors import ConflictError
from worldboard.schemas import View
from worldboard.store._site import Site
from worldboard.store.identity.accounts import Account
from worldboard.store.leaderboards.boards import Board
from worldboard.store.submitting import submissions
from worldboard.store.tables import Entry, Team, Version


def of(
    site: Site, submission_id: str, *, sealed: bool = False, reader: Account | None = None
) -> schemas.Standing:
    """One that its team has bettered keeps its score, so no badge breaks. Raises InputError."""
    with site.consistent() as session:
        row = submissions.find(session, submission_id, reader)
        if row.status != "succeeded" or row.private or row.withdrawn:
            raise ConflictError(
                f"Submission {row.id} has no citation or badge: those are for submissions that are "
                "scored, public and not withdrawn."
            )
        board = Board(site, session, session.get_one(Version, row.version_id), View(sealed=sealed))
        # Or a team could pick, from all its attempts, the one that the sealed split favoured.
        if sealed and session.get(Entry, row.id) is None:
            raise ConflictError(
                f"Submission {row.id} is not in the final standings: its team's entry under that "
                "name was another. Cite that one, or leave out `sealed`."
            )
        result = schemas.Result.model_validate(row.sealed_result if sealed else row.result)
        place = next((each for each in board.places if each.submission == row.id), None)
        return schemas.Standing(
            **dict(board.head),
            submission=row.id,
            name=row.name,
            team=session.get_one(Team, row.team_id).name,
            submitted_at=row.submitted_at,
            score=result.score,
            ci=result.ci,
            rank_ci=(place.best, place.worst) if place and not board.head.stale else None,
        )
