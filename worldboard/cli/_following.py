"""Waits for a submission on a site, and shows how it did."""

import shlex
from contextlib import suppress
from functools import partial
from urllib.parse import quote

from worldboard._plurals import counted
from worldboard.cli._output import plain, say, show_cautions, show_result
from worldboard.cli._progress import progress_of
from worldboard.client import ApiError, Client
from worldboard.errors import PlatformError, SubmissionError
from worldboard.schemas import Submission
from worldboard.schemas.names import name_key
from worldboard.schemas.notation import score

_UNPLAYED = {
    "pending": "is still to be played",
    "cancelled": "was cancelled",
    "failed": "was not played, through a fault of the service. Ask for it again",
}


def page_of(client: Client, submission: Submission) -> str:
    return f"{client.url}/submissions/{submission.id}"


def follow(client: Client, submission_id: str) -> Submission:
    def show(submission: Submission) -> None:
        progress = submission.progress
        if state := state_of(submission):
            meter.state(state)
        if progress.stage == "playing" or (submission.ended and not submission.settled):
            meter(progress.episodes_done, progress.episodes_total)

    try:
        with progress_of("Episodes") as meter:
            return client.wait(submission_id, on_update=show)
    except KeyboardInterrupt:
        say(f"\nIt goes on without you. Follow it with `worldboard status {submission_id} --wait`.")
        raise


def state_of(submission: Submission) -> str:
    progress = submission.progress
    if submission.settled:
        return ""
    if progress.live_workers == 0:
        return "Waiting: the site has no live worker"
    if progress.retrying:
        return "Retrying after a fault of the service"
    if submission.ended:
        return "Scored, and playing its conditions"
    if progress.stage == "waiting":
        return f"Queued, at position {progress.queue_position}"
    if progress.stage == "playing":
        return f"Playing {counted(progress.episodes_total, 'episode')}"
    return progress.stage.capitalize()


def show_ending(client: Client, submission: Submission, *, as_json: bool) -> None:
    """Raises SubmissionError if it has ended with no score."""
    if as_json:
        print(submission.model_dump_json(indent=2))
    elif submission.result:
        about = client.patiently(
            partial(client.benchmark, submission.benchmark, submission.version)
        )
        show_result(submission.result, about.unit, about.columns, about.references)
        show_cautions(about.cautions)
        for condition, state in submission.conditions.items():
            if state != "played":
                say(f"The condition {condition} {_UNPLAYED[state]}.")
        board = f"{client.url}/benchmarks/{quote(about.slug)}"
        board += f"/v{about.version}" * (about.version != about.latest_version)
        print()
        # The score is in hand, and must not be lost for want of a rank.
        with suppress(ApiError, PlatformError):
            print(plain(_standing(client, submission)))
        print(f"Where it fails, and replays: {page_of(client, submission)}\nThe board: {board}")
    if submission.ended and submission.result is None:
        raise SubmissionError(submission.error or "The submission was cancelled.")


def _standing(client: Client, submission: Submission) -> str:
    if submission.private or submission.withdrawn:
        return f"It is on no board until `worldboard publish {shlex.quote(submission.id)}`."
    board = client.leaderboard(submission.benchmark, submission.version)
    of_team = (each for each in board.entries if each.team == submission.team)
    entry = next((it for it in of_team if name_key(it.name) == name_key(submission.name)), None)
    if entry is None:
        return "The board does not show it under this name yet."
    best, worst = entry.rank_ci
    rank = f"{entry.rank} of {board.total} on {board.benchmark} v{board.version}"
    rank += f". The data allow {best} to {worst}." if best != worst else "."
    if entry.submission == submission.id:
        return f"Rank {rank}"
    return f"The board keeps your best under this name, {score(entry.score)}, at rank {rank}"
