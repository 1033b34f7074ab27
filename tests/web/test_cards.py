import re
import shlex
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from typer.main import get_command

from tests import coin_track
from tests.web import playing
from tests.web.filmed import Filmed
from tests.web.visits import words
from worldboard import tracks
from worldboard.cli import _app as command_line
from worldboard.schemas import Recipe
from worldboard.store.versions import benchmarks, cards, drafting, lifecycle
from worldboard.tracks.alien._rules import Rules as AlienRules
from worldboard.tracks.embodied import Rules as EmbodiedRules
from worldboard.tracks.research._rules import Terms
from worldboard.tracks.video._rules import Rules as VideoRules
from worldboard.tracks.worldtest._shipped import MINI_RULES

ALIEN = dict.fromkeys(AlienRules.model_fields, 1)
SHAPE = {"horizon": 20, "height": 64, "width": 64, "channels": 3}
RULES = {
    "worldtest": [MINI_RULES, MINI_RULES.model_copy(update={"generated": False})],
    "alien": [AlienRules(**ALIEN | {"world": world}) for world in ("code", "logic")],
    "embodied": [EmbodiedRules()],
    "research": [Terms()],
    "video": [VideoRules.model_validate({"shape": SHAPE, "window": (3, 12)})],
    "state": [None],
}


def card_of(client, slug):
    card = client.get(f"/api/v1/benchmarks/{slug}/card").json
    for command in commands(card):
        name, *arguments = shlex.split(command)[1:]
        # Raises if the command line has no such command or option.
        found = get_command(command_line).get_command(None, name)
        found.make_parser(found.context_class(found)).parse_args(arguments)
    return card


def commands(card):
    return [command for step in card["steps"] for command in step["commands"]]


@pytest.mark.parametrize("name", RULES)
def test_every_statement_of_a_track_s_card_holds_of_some_version(name):
    track = tracks.get_track(name)
    file = tomllib.loads((Path(tracks.__file__).parent / name / "card.toml").read_text())
    every = [rules.model_dump(mode="json") if rules else {} for rules in RULES[name]]
    made = [track.card(rules, shipped=True) for rules in every]
    for part in ("rules", "caveats", "differences"):
        assert len({str(each) for card in made for each in getattr(card, part)}) == len(file[part])
    assert made[0].source.title and made[0].differences


def test_a_shipped_card_has_its_version_s_rules_and_live_baselines(client, stage, sample_folder):
    dataset = playing.TRACK.read(sample_folder, tracks.ImportOptions())
    dataset = replace(dataset, rules=MINI_RULES.model_dump())
    benchmarks.publish(stage.site, "worldtest-mini", playing.TRACK, dataset, edition=1)
    card = card_of(client, "worldtest-mini")
    assert "worldboard run worldtest-mini my-agent" in commands(card)
    shown = words(client.get("/benchmarks/worldtest-mini/card"))
    for told in ("has 300 calls", "programs of our own", "not comparable", "ICML 2026", "2 GiB"):
        assert told in shown

    assert [each["entry"] for each in card_of(client, "maze")["baselines"]] == [None, None]
    stage.baseline("random", 0.25)
    stage.scored("learner", 1.0)
    scored, unscored = card_of(client, "maze")["baselines"]
    assert (scored["name"], scored["entry"]["score"], unscored["entry"]) == ("random", 0.25, None)
    assert "answers at random. 0.250" in words(client.get("/benchmarks/maze/card"))


def test_a_further_draw_of_a_shipped_benchmark_keeps_its_card(client, stage):
    source, plain = drafting.from_shipped("alien-logic", tracks.unwatched), Recipe()
    for recipe in (plain, Recipe(cpus=2), Recipe(cpus=3)):
        candidate = drafting.make(stage.site, "alien-logic", source, recipe)
        drafting.publish(stage.site, candidate, plain, draft=False)
    card = card_of(client, "alien-logic")
    assert card["benchmark"]["version"] == 3
    assert "worldboard run alien-logic my-agent" in " ".join(commands(card))


def test_an_organiser_s_card_claims_nothing_of_shipped_data(client, stage, sample_folder):
    dataset = playing.publish(stage.site, sample_folder)
    shown = words(client.get("/benchmarks/tiny/card"))
    assert dataset.description.replace("`", "") in shown and "AutumnBench's formula" in shown
    assert not re.search("programs of our own|programs are public|Our generator", shown)
    assert "worldboard run tiny my-agent" not in commands(card_of(client, "tiny"))

    Filmed(stage, 2)
    card = card_of(client, "desks")
    assert "simulators" not in str(card)
    assert {"worldboard run desks-dev my-model", "worldboard download desks inputs"} < {
        *commands(card)
    }
    lifecycle.close(stage.site, "desks", 1)
    assert card_of(client, "desks")["steps"] == []


def test_a_track_with_no_card_a_broken_one_or_no_package_still_has_a_page(
    client, stage, tmp_path, monkeypatch, caplog
):
    def check():
        assert "The mean over 2 tasks" in words(client.get("/benchmarks/coins/card"))
        assert client.get("/").status_code == 200
        return cards.read(stage.site, "coins", None, None, "http://site")

    benchmarks.publish(stage.site, "coins", coin_track.track, coin_track.make(None))
    assert [step.title for step in check().steps] == ["Submit it"]
    monkeypatch.setattr(cards, "all_tracks", lambda: [coin_track.track])
    assert check().measures is None

    monkeypatch.setattr(coin_track, "__file__", str(tmp_path / "track.py"))
    (tmp_path / "card.toml").write_text("measure = 1")
    assert check().measures is None and "card.toml is no valid card" in caplog.text
    manual = (Path(__file__).parents[2] / "docs" / "cards.md").read_text()
    example = re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1]
    (tmp_path / "card.toml").write_text(example, "utf-8-sig", newline="\r\n")
    card = check()
    assert card.differences == ["The coins are our own."] and card.rules == card.caveats == []

    monkeypatch.setattr(type(coin_track.track), "card", lambda _, rules, **how: rules["absent"])
    assert check().measures is None
