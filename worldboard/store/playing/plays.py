"""People's plays of `dev` episodes.

A play is a list of calls. Each request judges it again from the start, so any process can answer.
"""

import json
import secrets
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, delete, or_, select

from worldboard import judge
from worldboard.errors import ConflictError, InputError, NotFoundError
from worldboard.protocol import QUIT, Json
from worldboard.schemas import Benchmark
from worldboard.store._site import Site
from worldboard.store.identity.accounts import Account
from worldboard.store.playing import humans
from worldboard.store.tables import Play, Version, now
from worldboard.store.versions import benchmarks
from worldboard.tracks import Case, Manifest, all_tracks, get_track

PRACTICE_KEPT_FOR_A_VERSION = 1000
PRACTICE_KEPT_FOR_A_PLAYER = 50

_ID_BYTES = 12
_OUT_OF_STEP = "This play has moved on in another tab. Reload the page to go on from there."


@dataclass(frozen=True)
class Player:
    browser: str
    """A random key that the browser's cookie holds."""
    account: Account | None


@dataclass(frozen=True)
class Ending:
    score: float
    note: str
    task: str


@dataclass(frozen=True)
class PlayInfo:
    """Nothing here names the task before the play has ended."""

    id: str
    benchmark: str
    version: int
    family: str
    counts: bool
    ending: Ending | None


def playable(site: Site, benchmark: Benchmark) -> bool:
    with site.reading() as session:
        version = benchmarks.find(session, benchmark.slug, benchmark.version)
    return _obstacle(version, benchmarks.manifest_of(site, version)) is None


def playable_among(site: Site, shown: Sequence[Benchmark]) -> list[Benchmark]:
    """In one query."""
    of_digests = select(Version).where(col(Version.digest).in_({each.digest for each in shown}))
    with site.reading() as session:
        versions = session.exec(of_digests).all()
    able = {it.digest for it in versions if not _obstacle(it, benchmarks.manifest_of(site, it))}
    return [each for each in shown if each.digest in able]


def begin(site: Site, player: Player, slug: str, number: int) -> str:
    """The id of the player's unfinished play, or else of a new one.

    So the only way past a hard task is to quit it, which scores the floor.
    """
    with site.writing() as session:
        version = _lock(session, benchmarks.find(session, slug, number).id)
        manifest = _playable_manifest(site, version)
        of_version = col(Play.version_id) == version.id
        unfinished = select(Play.id).where(of_version, _owned(player), col(Play.score).is_(None))
        if id := session.exec(unfinished).first():
            return id
        # What was played as a guest before logging in is no first attempt either.
        seen = or_(_owned(player), col(Play.browser) == player.browser)
        tried = session.exec(select(Play.position).where(of_version, seen)).all()
        covered = session.exec(select(Play.position).where(of_version, Play.counts)).all()
        position = _least_played(manifest, tried, covered)
        _forget_practice(session, PRACTICE_KEPT_FOR_A_PLAYER - 1, of_version, _owned(player))
        _forget_practice(session, PRACTICE_KEPT_FOR_A_VERSION - 1, of_version)
        play = Play(
            id=secrets.token_hex(_ID_BYTES),
            version_id=version.id,
            position=position,
            user_id=player.account.id if player.account else None,
            browser=player.browser,
            counts=player.account is not None and position not in tried,
        )
        session.add(play)
    return play.id


def get(site: Site, player: Player, id: str) -> PlayInfo:
    """Raises NotFoundError, for another player's too."""
    play, version = _find(site, player, id)
    episode = benchmarks.manifest_of(site, version).episodes[play.position]
    ending = None if play.score is None else Ending(play.score, play.note or "", episode.task)
    return PlayInfo(play.id, version.slug, version.number, episode.family, play.counts, ending)


def transcript(site: Site, player: Player, id: str) -> bytes:
    """All the protocol's messages and calls so far, in gzip."""
    play, version = _find(site, player, id)
    return judge.resume(get_track(version.track), _case(site, version, play), play.calls).transcript


def add_calls(site: Site, player: Player, id: str, after: int, calls: Sequence[Json]) -> bytes:
    """Make the calls that follow the first `after`, and give the transcript from there, in gzip.

    A request that comes twice is applied once. Raises ConflictError if other calls came first.
    """
    while True:
        play, version = _find(site, player, id)
        case = _case(site, version, play)
        _check_lengths(version, calls)
        made = play.calls[after:]
        if after > len(play.calls) or any(a != b for a, b in zip(made, calls, strict=False)):
            raise ConflictError(_OUT_OF_STEP)
        wanted = [*play.calls, *calls[len(made) :]]
        resumed = judge.resume(get_track(version.track), case, wanted, since=after)
        taken = wanted[: resumed.calls_taken]
        if taken == play.calls or _save(site, play, taken, resumed.outcome):
            return resumed.transcript


def _save(site: Site, read: Play, calls: list[Json], outcome: Json | None) -> bool:
    """False, and nothing is written, if the play has changed since it was read."""
    with site.writing() as session:
        # The version is locked before the play, as in `begin`.
        version = _lock(session, read.version_id) if outcome and read.counts else None
        play = session.get(Play, read.id, with_for_update=True)
        if play is None or len(play.calls) != len(read.calls):
            return False
        play.calls, play.touched_at = calls, now()
        if outcome:
            gave_up = calls[-1]["tool"] == QUIT.name
            play.score, play.note = outcome["score"], "Gave up." if gave_up else outcome["note"]
        if version:
            humans.update(session, version, benchmarks.manifest_of(site, version))
    return True


def _least_played(manifest: Manifest, tried: Sequence[int], covered: Sequence[int]) -> int:
    """What is newest to this player, and of that, what the human row has least of."""
    episodes = manifest.episodes
    own, own_tasks = Counter(tried), Counter(episodes[position].task for position in tried)
    everyone, tasks = Counter(covered), Counter(episodes[position].task for position in covered)
    own_groups = Counter(group for position in tried for group in episodes[position].groups.items())

    def staleness(position: int) -> tuple[int, ...]:
        task, groups = episodes[position].task, episodes[position].groups
        familiarity = sorted(own_groups[group] for group in groups.items())
        return (
            *(own[position], own_tasks[task], tasks[task], *familiarity),
            *(everyone[position], secrets.randbits(32)),
        )

    return min(manifest.positions("dev"), key=staleness)


def _forget_practice(session: Session, keep: int, *among: ColumnElement[bool]) -> None:
    practice = select(Play.id).where(*among, ~col(Play.counts))
    stale = practice.order_by(col(Play.touched_at).desc()).offset(keep)
    session.exec(delete(Play).where(col(Play.id).in_(session.exec(stale).all())))


def _owned(player: Player) -> ColumnElement[bool]:
    if player.account:
        return col(Play.user_id) == player.account.id
    return _of_guest(player)


def _of_guest(player: Player) -> ColumnElement[bool]:
    return col(Play.user_id).is_(None) & (col(Play.browser) == player.browser)


def _find(site: Site, player: Player, id: str) -> tuple[Play, Version]:
    # A guest who logs in halfway may still finish.
    theirs = or_(_owned(player), _of_guest(player))
    with site.reading() as session:
        query = select(Play, Version).join(Version).where(Play.id == id, theirs)
        found = session.exec(query).first() if id.isalnum() else None
    if found is None:
        raise NotFoundError(
            "You have no such play. It may be another player's, or practice that is no longer "
            "kept. Log in if it is yours, or start another from the benchmark's page."
        )
    return found


def _lock(session: Session, version_id: int) -> Version:
    return session.get_one(Version, version_id, with_for_update=True)


def _case(site: Site, version: Version, play: Play) -> Case:
    manifest = _playable_manifest(site, version)
    episode = manifest.episodes[play.position]
    files = {name: site.blobs.get(manifest.files[name]) for name in episode.files}
    return Case(episode, manifest.rules, files)


def _playable_manifest(site: Site, version: Version) -> Manifest:
    manifest = benchmarks.manifest_of(site, version)
    if obstacle := _obstacle(version, manifest):
        raise ConflictError(
            f"{version} cannot be played: {obstacle}. Choose another benchmark or version."
        )
    return manifest


def _obstacle(version: Version, manifest: Manifest) -> str | None:
    if not _longest_call(version):
        return f"the {version.track} track has no way to play in a browser"
    if get_track(version.track).scorer_version != manifest.scorer_version:
        return "it was published for another version of the scorer"
    # Hidden data borrows a few `dev` episodes for their logs, and those are of other tasks.
    has_own = set(manifest.tasks("dev")) >= set(manifest.tasks(manifest.ranked_split))
    return None if has_own else "all its episodes are hidden"


def _longest_call(version: Version) -> int:
    showcases = (track.showcase() for track in all_tracks() if track.name == version.track)
    return next((showcase.longest_call or 0 for showcase in showcases if showcase), 0)


def _check_lengths(version: Version, calls: Sequence[Json]) -> None:
    longest = _longest_call(version)
    if any(len(json.dumps(call)) > longest for call in calls):
        raise InputError(f"A call is longer than {longest} bytes. Use the page's own controls.")
