"""What Docker is asked for. tests/relay/test_workshop.py has the refusals of a host with none."""

import pytest

from worldboard.errors import UnprovidedError
from worldboard.limits import Limits
from worldboard.sandboxes import Image
from worldboard.sandboxes._confinement import Access

COMPUTING = {"Capabilities": [["gpu", "compute", "utility"]]}


@pytest.mark.parametrize(
    ("gpus", "ours", "access", "requests"),
    [
        (0, "0,1", Access.SCRATCH, None),
        (2, "", Access.SCRATCH, [{"Count": 2, **COMPUTING}]),
        (1, "3, 5", Access.SCRATCH, [{"DeviceIDs": ["3"], **COMPUTING}]),
        (2, "", Access.ROOT, None),
    ],
)
def test_only_granted_gpus_are_requested_and_none_for_a_build(
    open_bench, monkeypatch, gpus, ours, access, requests
):
    backend = open_bench("docker", sandbox_gpus=ours).backend
    monkeypatch.setattr(backend, "run", lambda image, config, limits: config)
    config = backend.launch(Image("any"), Limits(gpus=gpus), None, access)
    assert config["HostConfig"].get("DeviceRequests") == requests


def test_worker_grants_no_more_gpus_than_are_its_own(open_bench):
    with pytest.raises(UnprovidedError, match="WORLDBOARD_SANDBOX_GPUS names 1"):
        open_bench("docker", sandbox_gpus="0").backend.start(Image("any"), Limits(gpus=2))
