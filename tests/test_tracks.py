"""The contract that every track keeps."""

import json
from collections import defaultdict

import pytest

from worldboard.judge._episode import play
from worldboard.protocol import AgentLost
from worldboard.tracks import Case, shipped_benchmarks

# One that takes minutes to make is checked by its command in benchmarks/.
QUICK = [(track, shipped) for track, shipped in shipped_benchmarks() if not shipped.make_slowly]


@pytest.fixture(scope="module", params=QUICK, ids=lambda each: each[1].slug)
def shipped(request):
    track, benchmark = request.param
    return track, benchmark, benchmark.make(b"one site")


def split_of(dataset, split):
    episodes = [each for each in dataset.episodes if each.split == split]
    return [(each, [dataset.files[name] for name in each.files]) for each in episodes]


class Repeats:
    """An agent with one answer to everything."""

    def __init__(self, answer):
        self.answer, self.heard = answer, []

    def send(self, message):
        self.heard.append(json.dumps(message))

    def receive(self):
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer


def test_dev_is_the_same_everywhere_and_test_is_the_sites_own(shipped):
    _, benchmark, here = shipped
    elsewhere, locally = benchmark.make(b"another site"), benchmark.make(None)
    assert split_of(here, "dev") == split_of(elsewhere, "dev") == split_of(locally, "dev") != []
    assert split_of(locally, "test") == []
    pairs = zip(split_of(here, "test"), split_of(elsewhere, "test"), strict=True)
    assert all(ours != theirs for (_, ours), (_, theirs) in pairs)


@pytest.mark.parametrize("split", ["dev", "test"])
def test_every_task_has_the_same_runs(shipped, split):
    runs = defaultdict(list)
    for episode, _ in split_of(shipped[2], split):
        if episode.condition is None:
            runs[episode.task].append(episode.run)
    [shared] = set(map(tuple, runs.values()))
    assert shared == tuple(range(len(shared))) and len(shared) > 1


@pytest.mark.parametrize("answer", [{"tool": "quit"}, {"tool": "no such tool"}, AgentLost("Gone.")])
def test_agent_that_does_nothing_scores_the_floor_and_hears_the_same_each_time(shipped, answer):
    track, _, dataset = shipped
    for episode in {each.family: each for each in dataset.episodes}.values():
        case = Case(episode, dataset.rules, {name: dataset.files[name] for name in episode.files})
        first, second = Repeats(answer), Repeats(answer)
        assert play(track, case, first) == play(track, case, second)
        assert play(track, case, Repeats(answer))["score"] == track.aggregation.floor
        assert first.heard == second.heard
        kinds = [json.loads(message)["type"] for message in first.heard]
        assert (kinds[0], set(kinds[1:-1]), kinds[-1]) == ("start", {"observation"}, "end")
