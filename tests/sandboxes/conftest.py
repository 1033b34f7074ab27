import hashlib
import time
import uuid
from dataclasses import dataclass

import pytest

from worldboard.errors import SubmissionError
from worldboard.limits import Limits
from worldboard.sandboxes import Exit, SandboxSettings, open_backend
from worldboard.sandboxes._folders import BARE


@dataclass
class Outcome:
    stdout: str
    stderr: str
    exit: Exit


class Bench:
    """A real back end, which removes the images that a test makes on it."""

    def __init__(self, name, folder, **settings):
        self.owner = f"tests-{uuid.uuid4().hex}"
        # No test may reach a registry that it did not start.
        self.settings = SandboxSettings(**{"sandbox": name, "base_registries": (), **settings})
        self.backend = open_backend(self.owner, self.settings)
        self._folder = folder
        self._images = []

    def prepare(self, upload, **limits):
        path = self._folder / uuid.uuid4().hex
        path.write_bytes(upload)
        # Salted, so that no earlier run's cache can answer for this one.
        digest = hashlib.sha256(path.name.encode()).hexdigest()
        self._images.append(self.backend.agent_image(digest, lambda: path, Limits(**limits)))
        return self._images[-1]

    def image_of(self, digest, fetch):
        self._images.append(self.backend.agent_image(digest, fetch, Limits()))
        return self._images[-1]

    def refusal(self, upload, **limits):
        with pytest.raises(SubmissionError) as caught:
            self.prepare(upload, **limits)
        return str(caught.value)

    def prints(self, upload):
        outcome = self.run(self.prepare(upload))
        assert outcome.exit == Exit(0), outcome.stderr
        return outcome.stdout.strip()

    def python(self, code, image=None, **options):
        return self.run(image or self.backend.runtime_image(), ["python", "-c", code], **options)

    def run(self, image, command=None, stdin=b"", seconds=60, fittings=BARE, **limits):
        sandbox = self.backend.start(image, Limits(**limits), command, fittings=fittings)
        streams = {"stdout": bytearray(), "stderr": bytearray()}
        deadline = time.monotonic() + seconds
        try:
            sandbox.write(stdin)
            try:
                while output := sandbox.read(deadline - time.monotonic()):
                    streams[output.stream] += output.data
            except EOFError:
                pass
            return Outcome(
                streams["stdout"].decode(), streams["stderr"].decode(), sandbox.inspect()
            )
        finally:
            sandbox.close()

    def close(self):
        for image in self._images:
            self.backend.discard(image)
        self.backend.close()


@pytest.fixture
def open_bench(tmp_path):
    benches = []

    def open_one(name, **settings):
        benches.append(Bench(name, tmp_path, **settings))
        return benches[-1]

    yield open_one
    for bench in benches:
        bench.close()


@pytest.fixture(params=["docker", "bubblewrap"])
def bench(request, open_bench):
    return open_bench(request.param)


@pytest.fixture
def quick(open_bench):
    """For what happens in the unpacker, which is the same program on both back ends."""
    return open_bench("bubblewrap")
