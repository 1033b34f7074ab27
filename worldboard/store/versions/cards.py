"""A benchmark's card: its track's words, with the site's own facts and baselines."""

import logging
import shlex
from collections.abc import Iterator, Sequence

from sqlmodel import col, select

from worldboard.errors import PlatformError
from worldboard.schemas import Benchmark
from worldboard.schemas.cards import Baseline, Card, CardText, Step
from worldboard.store._site import Site
from worldboard.store.identity.accounts import Account
from worldboard.store.leaderboards import boards
from worldboard.store.tables import Submission
from worldboard.store.versions import benchmarks
from worldboard.tracks import Kit, Track, all_tracks

log = logging.getLogger(__name__)


def read(site: Site, slug: str, number: int | None, reader: Account | None, url: str) -> Card:
    """`url` is the site's address, for the commands. Raises NotFoundError."""
    with boards.opened(site, slug, number, boards.THE_BOARD, reader) as board:
        version, track = board.version, _installed(board.version.track)
        benchmark = benchmarks.describe(site, board.session, version)
        shipped = version.edition is not None
        text = _text(track, board.manifest.rules, shipped=shipped)
        steps = []
        if benchmark.state == "published" and benchmark.version == benchmark.latest_version:
            has_dev = bool(board.manifest.positions("dev"))
            steps = list(_steps(benchmark, track, text, url, shipped=shipped, has_dev=has_dev))
        baselines = _baselines(board, track.kits if track else ())
    return Card(**dict(text), benchmark=benchmark, baselines=baselines, steps=steps)


def measures(site: Site, benchmark: Benchmark) -> str | None:
    """What it measures, as does every benchmark of its track."""
    rules = benchmarks.manifest_at(site, benchmark.digest).rules
    return _text(_installed(benchmark.track), rules, shipped=False).measures


def _installed(name: str) -> Track | None:
    """A board outlives the package of its track."""
    return next((track for track in all_tracks() if track.name == name), None)


def _text(track: Track | None, rules: dict[str, object], *, shipped: bool) -> CardText:
    try:
        return (track and track.card(rules, shipped=shipped)) or CardText()
    except Exception as error:
        # A fault in an outside track's card must not take the home page down.
        log.warning(
            "A card's text is left out: %s", error, exc_info=not isinstance(error, PlatformError)
        )
        return CardText()


def _baselines(board: boards.Board, kits: Sequence[Kit]) -> list[Baseline]:
    """Best first, and then the kits that have no score."""
    own = select(Submission.id).where(
        Submission.version_id == board.version.id, col(Submission.user_id).is_(None)
    )
    ids = set(board.session.exec(own))
    entries = board.entries([place for place in board.places if place.submission in ids])
    scored, summaries = {it.name: it for it in entries}, {kit.name: kit.summary for kit in kits}
    return [
        Baseline(name=name, summary=summaries.get(name, ""), entry=scored.get(name))
        for name in {**scored, **summaries}
    ]


def _steps(
    benchmark: Benchmark,
    track: Track | None,
    text: CardText,
    url: str,
    *,
    shipped: bool,
    has_dev: bool,
) -> Iterator[Step]:
    slug, outputs = benchmark.slug, benchmark.outputs
    folder = "my-model" if outputs else "my-agent"
    if track and track.kits:
        yield Step(
            title="Start from a kit",
            text=f"It writes `{track.kits[0].name}`, which runs as it is.",
            commands=[f"worldboard init {track.name} {folder}"],
        )
    on_dev = "The server's own judge, on the public `dev` split"
    if outputs and has_dev and not shipped:
        yield Step(
            title="Score it on your machine",
            text=f"{on_dev}.",
            commands=[
                f"worldboard download {slug} {slug}-dev --dev",
                f"worldboard run {slug}-dev {folder}",
            ],
        )
    elif track and track.shipped:
        local = slug if shipped else track.shipped[0].slug
        yield Step(
            title="Score it on your machine",
            text=f"{on_dev}{'' if shipped else f' of the shipped `{local}`, which is other data'}.",
            commands=[f"worldboard run {local} {folder} {text.trial_options}".strip()],
        )
    yield Step(
        title="Submit it",
        text="Logging in stores a token from your account page.",
        commands=[
            f"worldboard login {shlex.quote(url)}",
            f"worldboard submit {slug} {folder} --wait",
        ],
    )
    if outputs:
        yield Step(
            title=f"Or submit its {outputs}",
            text="Run your model on your own hardware. The download's README gives the format.",
            commands=[
                f"worldboard download {slug} inputs",
                f"worldboard submit {slug} {shlex.quote(f'my-{outputs}')} --wait",
            ],
        )
