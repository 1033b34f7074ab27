import pytest

from tests.web.fuzzing import Fuzzer


@pytest.mark.long
@pytest.mark.parametrize("settings", [{"rate_limits": False}])
def test_schemathesis_finds_no_server_error(site):
    fuzzer = Fuzzer(site, seed=1)
    assert fuzzer.run(examples=2) == {}
    # Or it would prove no more than that refusals work.
    entered = [label for label, statuses in fuzzer.statuses.items() if min(statuses) < 300]
    assert len(entered) > len(fuzzer.statuses) / 2
