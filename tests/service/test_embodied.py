"""The clearing on a real site, with an agent that is really restarted."""

from dataclasses import replace

import httpx
import pytest

from tests.embodied.players import Kit, cases
from worldboard.evidence import verify
from worldboard.store import Settings, Site
from worldboard.store.versions import benchmarks
from worldboard.tracks.embodied import Rules, draw_dataset, track


@pytest.mark.long
def test_the_grounded_kit_crosses_through_a_restart_and_the_boaster_is_shown_up(served, tmp_path):
    dataset = draw_dataset(["double"], ["east-mirrored"], [0], rules=Rules(restart_after=4))
    with Site(Settings.embedded(served.data)) as site:
        benchmarks.publish(site, "glade", track, dataset)
    client = served.client("wanda")
    sent = [client.submit("glade", kit.folder, name=kit.name).id for kit in track.kits]
    grounded, boaster = map(client.wait, sent)

    assert (grounded.error, boaster.error) == (None, None)
    for submission, score, false_claims in [(grounded, 1, 0), (boaster, 0, 1)]:
        measures = submission.result.diagnostics.measures
        assert (submission.result.score, measures["false_claims"]) == (score, false_claims)
        assert measures["restarted"] == 1
        report = verify(client.evidence(submission.id, tmp_path / "evidence.zip"))
        assert (report.faults, report.result_checked) == ([], True)
    # Two processes wrote the log. The second read its past from memory, and asked nothing twice.
    assert client.log(grounded.id, 0).count("Places are") == 2
    undisturbed = Kit("grounded").play(replace(*cases(dataset), rules={}))
    assert grounded.result.diagnostics.measures == undisturbed["measures"] | {"restarted": 1}

    assert "False claims" in httpx.get(f"{served.url}/benchmarks/glade", timeout=60).text
    page = httpx.get(f"{served.url}/submissions/{boaster.id}", timeout=60).text
    assert "The claim beside the truth" in page
