"""The contract that every track keeps, and its checker."""

import itertools
from dataclasses import replace

import pytest

from tests import coin_track
from worldboard.errors import NotFoundError
from worldboard.track_checker import ContractError, check_benchmark, check_track
from worldboard.tracks import (
    Dataset,
    Episode,
    ShippedBenchmark,
    Verdict,
    _registry,
    all_tracks,
    get_track,
)


@pytest.mark.parametrize("track", all_tracks(), ids=lambda track: track.name)
def test_our_own_tracks_keep_the_contract(track, monkeypatch):
    drawn = {}

    def remembering(shipped):
        def make(secret):
            drawn[shipped.slug, secret] = shipped.make(secret)
            return drawn[shipped.slug, secret]

        return replace(shipped, make=make)

    monkeypatch.setattr(track, "shipped", [remembering(each) for each in track.shipped])
    check_track(track.name)
    # More than the checker asks: two sites share no hidden episode at all.
    for slug in {slug for slug, _ in drawn}:
        here, elsewhere = (
            [[data.files[name] for name in e.files] for e in data.episodes if e.split == "test"]
            for data in (drawn[slug, b"one site"], drawn[slug, b"another site"])
        )
        assert here and all(ours != theirs for ours, theirs in zip(here, elsewhere, strict=True))


def tosses(secret, runs=(0, 1), dev=b"heads"):
    files = {"dev": dev} | ({"test": secret} if secret else {})
    episodes = [
        Episode(split=name, task="coin", family="toss", run=run, agent_seed=1, files=(name,))
        for name in files
        for run in runs
    ]
    return Dataset("Coins", "", episodes, files, {})


class Sound(coin_track.Coins):
    def judge(self, case, agent):
        agent.start("Call the coin.", coin_track.SIDES)
        return self.verdict(agent.phase("toss", coin_track.SIDES, 1).ask({}))

    def verdict(self, call):
        return Verdict(float(call is not None), "Tossed.")


class Generous(Sound):
    def verdict(self, call):
        return Verdict(0.5, "Tossed.")


class Fickle(Sound):
    count = itertools.count()

    def verdict(self, call):
        return Verdict(0, f"Toss {next(self.count)}.")


@pytest.mark.parametrize(
    ("track", "make", "said"),
    [
        (Generous(), tosses, "calls no real tool scores 0.5"),
        (Fickle(), tosses, "same calls go another way"),
        (Sound(), lambda secret: tosses(secret, runs=(0,)), "one run of each task"),
        (Sound(), lambda secret: tosses(secret, runs=(1, 2)), "numbered from 0"),
        (Sound(), lambda secret: tosses(secret, dev=secret or b""), "`dev` differs"),
        (Sound(), lambda secret: tosses(secret and b"fixed"), "Draw on the secret"),
        (Sound(), lambda secret: tosses(secret or b"leak"), "gives `test` episodes"),
        (Sound(), lambda secret: replace(tosses(secret), files={}), "names the file 'dev'"),
    ],
)
def test_the_checker_names_a_broken_promise(track, make, said):
    check_benchmark(Sound(), ShippedBenchmark("coins", tosses))
    with pytest.raises(ContractError, match=said):
        check_benchmark(track, ShippedBenchmark("coins", make))


def test_a_broken_outside_track_is_left_out_and_named(tmp_path, monkeypatch):
    coin_track.install(tmp_path)
    with (tmp_path / "coin_track-1.dist-info/entry_points.txt").open("a") as entries:
        entries.write("gone = no_such_module:track\nkind = coin_track:Coins\n")
        entries.write("twin = worldboard.tracks.alien:track\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(_registry, "_left_out", [])
    monkeypatch.setattr(_registry, "all_tracks", _registry.all_tracks.__wrapped__)
    assert _registry.packages_of(get_track("coins")) == {"coin_track"}
    with pytest.raises(NotFoundError) as raised:
        get_track("gone")
    for cause in ("No module named 'no_such_module'", "an instance of", "is called 'alien'"):
        assert cause in str(raised.value)
