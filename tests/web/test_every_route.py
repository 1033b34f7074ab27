"""What no route may give away, and text that must stay text in all of them."""

import base64
import csv
import hashlib
import io
from collections import defaultdict
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest
from sqlmodel import delete, select

from tests.web import walk
from tests.web.filmed import Filmed
from tests.web.stage import FAMILIES, MARKS, Stage
from worldboard.app import create_app
from worldboard.schemas import SnapshotOrder
from worldboard.store import Settings, Site
from worldboard.store.tables import EpisodeResult, Ranking, Submission
from worldboard.store.versions import benchmarks, lifecycle, snapshots
from worldboard.tracks import Dataset, Episode, get_track
from worldboard.tracks.video._measures import copy_last

FORMULA, SCRIPT = "=1+1", "<script>"
SEEDS = {"dev": 1, "test": 1_234_567_891, "private": 1_987_654_321}
SEALED_SCORE = 0.8765
VAULT = "sealedvault"


def signs_of(split):
    answers = hashlib.sha256(f"{MARKS[split]} answers".encode()).hexdigest()
    return [MARKS[split], answers, str(SEEDS[split])]


class Contest:
    """A version with a sealed split, and all that a site can have around it."""

    def __init__(self, site):
        self.site, self.app, stage = site, create_app(site), Stage(site)
        worlds = {"dev": "ice", "test": "ice", "private": VAULT}
        episodes = [
            Episode(
                split=split,
                task=f"{world}/{family}",
                family=family,
                run=run,
                agent_seed=SEEDS[split],
                files=(split,),
                groups={"world": world},
            )
            for split, world in worlds.items()
            for family in FAMILIES
            for run in range(2)
        ]
        files = {split: f"{MARKS[split]} answers".encode() for split in worlds}
        for description, draft in [("Open", False), ("UNRELEASED", True)]:
            rules = {"edition": description}
            dataset = Dataset("Maze", description, episodes, files, rules)
            benchmarks.publish(site, "maze", get_track("worldtest"), dataset, draft=draft)

        def scores(public):
            return lambda episode: SEALED_SCORE if episode.split == "private" else public

        stage.bearer("root", admin=True)
        self.entry = stage.scored(SCRIPT, scores(1.0), user=FORMULA)
        stage.scored(FORMULA, scores(0.0), user=SCRIPT)
        private = stage.finish(stage.submit("UNPUBLISHED", user=FORMULA, private=True), scores(0.5))
        trial = stage.finish(stage.submit("UNRELEASED", user="root", number=2), scores(0.5))
        snapshot = snapshots.take(site, "maze", 1, SnapshotOrder(label=SCRIPT)).id
        values = {
            "slug": ["maze"],
            "version": [1, 2],
            "id": [self.entry, private, trial, snapshot],
            "position": [0, 6, 12],
            "step": ["publish", "discard", "close", "retire"],
            "import_id": [1],
            "team_id": [1],
            "user_id": [2],
            "track": ["worldtest"],
            "name": ["rink"],
            "file": ["showcase.js"],
            "filename": ["base.css"],
        }
        queries = {
            "slug": [
                "other=maze&aggregate=iqm&world=ice&old=1&new=2",
                "other=maze&other_version=2",
                "other=maze&sealed=true",
                "version=2",
                "world=unknown",
                f"a={private}&b={self.entry}",
            ],
            "id": ["sealed=true"],
            "charts.changes": ["old=1&new=1"],
        }
        for endpoint in ("methods.profile", "methods.profile_svg", "methods_api.get_method"):
            queries[endpoint] = [urlencode({"team": FORMULA, "name": SCRIPT})]
        self.routes = list(walk.addresses(self.app, values, queries))

    def walk(self, client):
        return walk.walk(client, (address for _, address in self.routes))

    def change_all_that_is_sealed(self):
        manifest = benchmarks.manifest_of(self.site, self.version())
        with self.site.writing() as session:
            session.exec(delete(Ranking).where(Ranking.view.startswith("private")))
            for submission in session.exec(select(Submission)):
                submission.sealed_result = submission.result
                submission.sealed_scores = submission.scores
            for row in session.exec(select(EpisodeResult)):
                if manifest.episodes[row.position].split == "private":
                    row.outcome, row.log_blob, row.cost = {"score": 0, "note": ""}, None, None

    def version(self):
        with self.site.reading() as session:
            return benchmarks.find(session, "maze")


@pytest.fixture
def contest(tmp_path):
    with Site(Settings.embedded(tmp_path)) as site:
        yield Contest(site)


def found(signs, responses):
    told = {address: walk.content(response) for address, response in responses.items()}
    return {
        sign: addresses
        for sign in signs
        if (addresses := [address for address in told if sign.encode() in told[address]])
    }


SEALED = [*signs_of("private"), VAULT, "0.8765", "0.876", "0.877"]


@pytest.mark.parametrize(
    ("name", "admin", "also_kept"),
    [
        (None, False, [*signs_of("test"), "UNRELEASED", "UNPUBLISHED"]),
        (FORMULA, False, [*signs_of("test"), "UNRELEASED"]),
        ("root", True, []),
    ],
    ids=["a stranger", "the team", "an admin"],
)
def test_nothing_sealed_or_hidden_shows_anywhere(contest, name, admin, also_kept):
    client = walk.visitor(contest.app, contest.site, name, admin=admin)
    before = contest.walk(client)
    # One world stands for the gallery, whose pages each search a world.
    unseen = (at for at in walk.links(before) - before.keys() if not at.startswith("/worlds/"))
    linked = walk.walk(client, unseen)
    assert max(response.status_code for response in (before | linked).values()) < 500
    assert found(SEALED + also_kept, before | linked) == {}

    # However a route might spell a sealed score, it would now answer otherwise.
    contest.change_all_that_is_sealed()
    after = contest.walk(client)
    assert [at for at in before if walk.content(before[at]) != walk.content(after[at])] == []


def test_the_walk_finds_what_closing_and_retiring_show(contest):
    stranger = walk.visitor(contest.app, contest.site)
    lifecycle.discard(contest.site, "maze", 2)
    lifecycle.close(contest.site, "maze", 1)
    episodes = signs_of("test") + signs_of("private")
    assert found([*episodes, VAULT, "0.8765"], contest.walk(stranger)).keys() == {VAULT, "0.8765"}
    lifecycle.retire(contest.site, "maze", 1)
    assert found([*episodes, "UNPUBLISHED"], contest.walk(stranger)).keys() == set(episodes)


def test_true_frames_show_only_where_they_are_public(site):
    app, filmed = create_app(site), Filmed(Stage(site), 2, VAULT).play(copy_last)
    values = defaultdict(list, slug=["desks"], version=[1], id=[filmed.id])
    values["position"] = filmed.positions.values()
    parts = [f"part={filmed.rollouts(split)[0].id}" for split in filmed.positions]
    routes = list(walk.addresses(app, values, {"position": parts}))

    def showing(client):
        """By split, the routes that give a true frame of it, or the judge's own file."""
        responses = walk.walk(client, (address for _, address in routes))
        assert max(response.status_code for response in responses.values()) < 500
        assert found([VAULT], responses) == {}
        told = [(route, walk.content(responses[address])) for route, address in routes]
        shown = defaultdict(set)
        for split, position in filmed.positions.items():
            frames = [frame.tobytes() for each in filmed.rollouts(split) for frame in each.truth]
            file = filmed.dataset.files[filmed.dataset.episodes[position].files[0]]
            signs = [file, *frames, *map(base64.b64encode, frames)]
            shown[split] |= {route for route, body in told if any(each in body for each in signs)}
        return shown

    evidence = {"submissions_api.get_evidence"}
    public = evidence | {"footage.lines", "handouts_api.get_dev_split"}
    stranger, admin = walk.visitor(app, site), walk.visitor(app, site, "root", admin=True)
    assert showing(stranger) == {"dev": public, "test": set(), "private": set()}
    assert showing(admin) == {"dev": public, "test": evidence, "private": set()}
    assert stranger.get(f"{filmed.replay('test')}/footage").status_code == 404
    assert admin.get(f"{filmed.replay('test')}/footage").status_code == 200
    assert admin.get(f"{filmed.replay('private')}/footage").status_code == 404


def test_names_are_plain_text_in_every_page_export_and_badge(contest):
    responses = contest.walk(walk.visitor(contest.app, contest.site, "root", admin=True))
    answered = {route for route, at in contest.routes if responses[at].status_code < 400}
    # These need a play, an import, an upload, a link, a provider or the video track.
    assert {route for route, _ in contest.routes} - answered == {
        "plays.play",
        "plays.transcript",
        "organising_api.get_import",
        "organising.dry_run",
        "handouts_api.get_inputs",
        "handouts_api.get_dev_split",
        "footage.lines",
        "uploads_api.get_upload",
        "invitation.show",
        "recovery.reset",
        "recovery.confirm_address",
        "provider.set_out",
        "provider.come_back",
    }

    by_kind = defaultdict(list)
    for response in responses.values():
        by_kind[response.mimetype].append(response)
    pages = [page.text for page in by_kind["text/html"]]
    assert any("&lt;script&gt;" in page for page in pages)
    assert not any(SCRIPT in page for page in pages)

    tables = (
        csv.reader(io.StringIO(each.data.decode("utf-8-sig"))) for each in by_kind["text/csv"]
    )
    cells = {cell for table in tables for row in table for cell in row}
    assert {f"'{FORMULA}", SCRIPT} <= cells
    assert not any(cell.startswith("=") for cell in cells)

    badges = [ElementTree.fromstring(badge.data) for badge in by_kind["image/svg+xml"]]
    assert any(SCRIPT in "".join(badge.itertext()) for badge in badges)
    assert not any(part.tag.endswith("script") for badge in badges for part in badge.iter())
