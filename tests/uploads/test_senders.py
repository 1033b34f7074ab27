"""`Client` and the browser, through a site that fails in every way it may."""

import io
from collections import Counter
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from werkzeug import Request, Response

from tests.browsing import chromium
from tests.listening import listening
from tests.uploads.counter import noise, sha256
from tests.web.visits import PASSWORD
from worldboard import Client
from worldboard.client import ApiError, _outages
from worldboard.errors import InputError, PlatformError
from worldboard.limits import MIB
from worldboard.store.identity import accounts

pytestmark = pytest.mark.parametrize("shared", ["embedded"], indirect=True)


class Trouble:
    """Stands before the site. `faults` has what befalls the next requests whose paths so end."""

    def __init__(self, app):
        self.app, self.faults, self.seen = app, {}, Counter()

    def __call__(self, environ, start_response):
        request = Request(environ)
        end = f"{request.method} {request.path.rpartition('/')[2]}"
        self.seen[end] += 1
        fault = self.faults[end].pop(0) if self.faults.get(end) else None
        if isinstance(fault, Response):
            request.get_data()
            return fault(environ, start_response)
        if fault == "damage":
            environ["wsgi.input"] = io.BytesIO(request.get_data()[::-1])
        answer = Response.from_app(self.app, environ, buffered=True)
        if fault == "lose the answer":
            environ["werkzeug.socket"].shutdown(2)
        return answer(environ, start_response)

    def parts(self):
        return {int(end[4:]): count for end, count in self.seen.items() if end.startswith("PUT")}


@pytest.fixture
def trouble(ada):
    trouble = Trouble(ada.app)
    with listening(trouble) as trouble.host:
        yield trouble


@pytest.fixture
def client(ada, trouble, monkeypatch):
    monkeypatch.setattr(_outages, "_FIRST_PAUSE_SECONDS", 0.01)
    with Client(trouble.host, ada.bearer["Authorization"].split()[1]) as client:
        yield client


def stored(ada, id):
    return ada.site.blobs.get(ada.gathered(id)["sha256"])


def test_a_folder_goes_on_after_ctrl_c_and_through_every_fault(
    ada, client, trouble, tmp_path, monkeypatch
):
    (tmp_path / "weights").write_bytes(noise(8.5))

    def interrupt(sent, _size):
        if sent > 3 * MIB:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        client.submit("maze", tmp_path, on_progress=interrupt)
    (tmp_path / "weights").touch()

    keep, full = ada.site.blobs.keep, [PlatformError("The store is full.")]

    def keep_unless_full(staged):
        if full:
            raise full.pop()
        return keep(staged)

    monkeypatch.setattr(ada.site.blobs, "keep", keep_unless_full)
    pauses = []
    monkeypatch.setattr("worldboard.client._connection.time", SimpleNamespace(sleep=pauses.append))
    trouble.seen.clear()
    trouble.faults = {
        "POST uploads": ["lose the answer"],
        "PUT 4": [Response(status=502), Response(status=429, headers={"Retry-After": "77"})],
        "PUT 5": ["lose the answer", "damage"],
        "POST submissions": ["lose the answer"],
    }
    receipt = client.submit("maze", tmp_path)
    assert {0, 1, 2}.isdisjoint(trouble.parts()) and not full
    assert (trouble.parts()[4], trouble.parts()[5], max(pauses)) == (3, 3, 77)
    assert (receipt.duplicate, ada.charged()) == (False, 1)
    assert sha256(stored(ada, receipt.id)) == receipt.sha256

    trouble.seen.clear()
    assert client.submit("maze", tmp_path).duplicate and trouble.parts() == {}


def test_a_small_file_and_the_wait_outlast_an_outage_but_not_a_refusal(
    ada, client, trouble, tmp_path, configure
):
    configure(daily_submissions=1)
    (agent := tmp_path / "agent.py").write_text("pass")
    trouble.faults = {"POST submissions": [Response(status=503), "lose the answer"]}
    receipt = client.submit("maze", agent)
    assert (receipt.duplicate, trouble.seen["POST submissions"]) == (False, 3)

    agent.write_text("other")
    with pytest.raises(ApiError, match="The next is free"):
        client.submit("maze", agent)
    assert trouble.seen["POST submissions"] == 4

    busy = Response(status=429, headers={"Retry-After": "Mon, 01 Jan 2001 00:00:00 GMT"})
    trouble.faults = {f"GET {receipt.id}": [Response(status=503)] * 100}
    with pytest.raises(TimeoutError):
        client.wait(receipt.id, timeout=0.05)
    with Client(trouble.host, patience=0.05) as hasty, pytest.raises(ApiError, match="503"):
        hasty.wait(receipt.id)
    client.cancel(receipt.id)
    trouble.faults = {f"GET {receipt.id}": [Response(status=504), busy, "lose the answer"]}
    assert client.wait(receipt.id).status == "cancelled"


def test_a_file_that_changes_while_it_is_sent_is_not_submitted(ada, client, tmp_path):
    (path := tmp_path / "agent.tar").write_bytes(content := noise(8.5))
    other = [noise(8.5)]
    with pytest.raises(InputError, match="changed while it was sent"):
        client.submit("maze", path, on_progress=lambda *_: other and path.write_bytes(other.pop()))
    path.write_bytes(content)
    assert stored(ada, client.submit("maze", path).id) == content


HASHES = """async (sizes) => {
    const { Sha256 } = await import("/static/upload/sha256.js");
    return sizes.map((size) => {
        const [bytes, hash] = [Uint8Array.from({ length: size }, (_, at) => at), new Sha256()];
        for (let at = 0; at < size; at += 37) hash.update(bytes.subarray(at, at + 37));
        return hash.hex();
    });
}"""


def test_the_browser_goes_on_after_a_reload_with_no_crypto_of_its_own(ada, trouble, tmp_path):
    accounts.set_password(ada.site, accounts.ensure(ada.site, ada.name), PASSWORD)
    (path := tmp_path / "agent.tar").write_bytes(noise(3.5))
    refused = Response('{"detail": "Stop here."}', status=403)
    with chromium() as browser:
        page = browser.new_page()
        page.add_init_script("delete Crypto.prototype.subtle")
        page.goto(f"http://{trouble.host}/benchmarks/maze/submit")
        page.get_by_label("User name").fill(ada.name)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()
        page.wait_for_url("**/maze/submit")
        assert page.evaluate("crypto.subtle") is None
        sizes = list(range(200))
        assert page.evaluate(HASHES, sizes) == [sha256(bytes(range(size))) for size in sizes]

        def submit():
            trouble.seen.clear()
            page.get_by_label("File", exact=True).set_input_files(path)
            page.get_by_role("button", name="Submit").click()

        for _ in ("one file", "then another of the same name and size"):
            path.write_bytes(content := noise(3.5))
            trouble.faults = {"PUT 2": [refused]}
            submit()
            expect(page.get_by_role("alert")).to_contain_text("Stop here.", timeout=30_000)
            assert trouble.parts() == {0: 1, 1: 1, 2: 1}
            page.reload()
            expect(page.get_by_text("50% of agent.tar has arrived")).to_be_visible()

        trouble.faults = {
            "PUT 2": [Response(status=503), "damage"],
            "POST submit": ["lose the answer"],
        }
        submit()
        page.wait_for_url("**/submissions/*")
        id = page.url.rpartition("/")[2]
    assert (trouble.parts(), ada.charged()) == ({2: 3, 3: 1}, 1)
    assert stored(ada, id) == content
