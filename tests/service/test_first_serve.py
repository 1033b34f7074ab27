import pytest

from tests.servers import eventually, serving
from worldboard import Client


@pytest.mark.long
@pytest.mark.timeout(600)
def test_first_serve_ranks_the_baselines_and_says_how_to_become_admin(tmp_path):
    # bubblewrap starts these 132 episodes sooner, and the other tests have their sites on Docker.
    with serving(tmp_path, "--workers", 2, sandbox="bubblewrap") as served:
        client = Client(served.url)
        eventually(lambda: client.leaderboard("worldtest-mini").total == 2, 500, every=1)
        learner, random = client.leaderboard("worldtest-mini").entries
        assert (learner.name, random.name) == ("learner", "random")
        for entry in (learner, random):
            assert entry.baseline and entry.ci[0] < entry.score < entry.ci[1]
            assert entry.reproducible
            assert client.submission(entry.submission).result.diagnostics.lost == []
        assert {episode.split for episode in client.episodes(learner.submission)} == {"dev"}
        assert "admin token YOUR_USER_NAME --admin" in served.log.read_text()
