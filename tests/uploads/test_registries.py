import io
import json
import secrets
import socket
import tarfile
from contextlib import closing

import pytest
from werkzeug import Response
from werkzeug.serving import make_ssl_devcert

from tests.listening import listening
from tests.sandboxes.conftest import Bench
from tests.sandboxes.uploads import ShellImage, digest, tar
from tests.servers import worldboard
from tests.uploads.counter import claim
from tests.uploads.registry import Registry
from tests.web.visits import problem, words
from worldboard.errors import InputError, PlatformError
from worldboard.schemas import RerunOrder
from worldboard.store import Settings, registries
from worldboard.store.registries._references import parse
from worldboard.store.versions import reruns
from worldboard.worker._jobs import Assignment, prepare

DOCKER = "application/vnd.docker"
on_one_database = pytest.mark.parametrize("shared", ["embedded"], indirect=True)


@pytest.fixture(scope="module")
def servers():
    registry, cdn = Registry(), Registry()
    cdn.layout = registry.layout
    with listening(registry) as registry.host, listening(cdn) as cdn.host:
        yield registry, cdn


@pytest.fixture
def registry(servers, configure):
    servers[0].reset()
    configure(image_registries=f"http://{servers[0].host}/lab")
    return servers[0]


@pytest.fixture
def cdn(servers):
    servers[1].reset()
    servers[1].challenge = None
    return servers[1]


def tiny(registry, platform="linux/other", **changes):
    """In Docker's media types."""
    layer = registry.layout.add(secrets.token_bytes(9), "layer") | changes
    config = registry.layout.add(b"{}", "config")
    config["mediaType"] = changes.get("config", f"{DOCKER}.container.image.v1+json")
    kind = f"{DOCKER}.distribution.manifest.v2+json"
    layers = [layer] * changes.get("layers", 2)
    manifest = registry.layout.add_document(
        "manifest", mediaType=kind, config=config, layers=layers
    )
    return manifest | {
        "platform": dict(zip(("os", "architecture"), platform.split("/"), strict=True))
    }


@on_one_database
@pytest.mark.parametrize("sandbox", ["docker", "bubblewrap"])
def test_the_pinned_image_runs_though_its_tag_moves_and_the_registry_loses_it(
    ada, shared, registry, sandbox, tmp_path
):
    stage, slug = shared[1], f"on-{sandbox}"
    stage.publish(slug)
    image = ShellImage("read word < /word; echo $word", [tar({"word": "pinned\n"})])
    listing = f"{DOCKER}.distribution.manifest.list.v2+json"
    manifests = [tiny(registry), tiny(registry, "unknown/unknown"), image.add_to(registry.layout)]
    inner = registry.layout.add_document("index", mediaType=listing, manifests=manifests)
    index = registry.layout.add_document("index", manifests=[inner])
    receipt = ada.submit(benchmark=slug, image=registry.push("v1", index)).json
    assert (receipt["name"], receipt["image_digest"]) == ("agent:v1", index["digest"])
    registry.push("v1", tiny(registry))

    def output_after_prepare(id):
        prepare(Assignment(ada.site, bench.backend, claim(ada.site, id), lambda: False))
        blob = ada.call("GET", f"submissions/{id}").json["sha256"]
        # The worker has made it already, so there is nothing to fetch.
        return bench.run(bench.image_of(blob, fetch=None)).stdout

    with closing(Bench(sandbox, tmp_path)) as bench:
        assert output_after_prepare(receipt["id"]) == "pinned\n"
        stage.finish(receipt["id"])
        registry.interfere = lambda _: Response(status=404)
        stage.publish(slug, runs=4)
        [rerun] = reruns.queue(ada.site, slug, 2, RerunOrder()).queued
        assert output_after_prepare(rerun) == "pinned\n"
    assert ada.call("GET", f"submissions/{rerun}").json["image_digest"] == index["digest"]


def test_a_pin_is_shown_and_decides_what_is_a_duplicate(ada, eve, registry):
    manifest = tiny(registry)
    reference = registry.push("latest", manifest)
    first = ada.submit(key="key", image=reference.removesuffix(":latest"))
    id = first.json["id"]
    assert (first.json["image"], first.json["arrived"]) == (reference, False)
    shown = eve.call("GET", f"submissions/{id}").json
    assert (shown["image"], shown["image_digest"]) == (None, manifest["digest"])
    assert eve.call("GET", "submissions?limit=1").json["items"] == [shown]
    page = words(ada.app.test_client().get(f"/submissions/{id}"))
    assert manifest["digest"] in page and registry.host not in page

    pulled = ada.gathered(first)
    with tarfile.open(fileobj=io.BytesIO(ada.site.blobs.get(pulled["sha256"]))) as archive:
        assert len(archive.getnames()) == 5
        assert json.load(archive.extractfile("index.json"))["manifests"][0]["size"] > 0

    registry.push("latest", tiny(registry))
    assert ada.submit(key="key", image=reference.removesuffix(":latest")).json["id"] == id
    assert ada.submit(image=f"{reference}@{manifest['digest']}").json["id"] == id
    assert ada.submit(image=reference).json["id"] != id


@on_one_database
def test_what_is_no_usable_image_is_refused_by_name_and_free(ada, registry, cdn, configure):
    def refusal(descriptor):
        return problem(ada.submit(image=registry.push("v1", descriptor)), 422)

    assert "has no image" in problem(ada.submit(image=f"{registry.host}/lab/agent:v9"), 422)
    assert "not the name of an image" in problem(ada.submit(image=f"{registry.host}/lab/../x"), 422)
    for unlisted in (f"{cdn.host}/lab/agent", f"{registry.host}/label/agent"):
        assert f"Push it to {registry.host}/lab," in problem(ada.submit(image=unlisted), 422)
    assert "both a file and" in problem(ada.submit(b"x", image="agent"), 422)
    assert "foreign layer" in refusal(tiny(registry, urls=[f"http://{cdn.host}/layer"]))
    assert "limit of 16 MiB" in refusal(tiny(registry, size=10**30))
    assert "256 layers" in refusal(tiny(registry, layers=257))
    assert "no container image" in refusal(tiny(registry, config="a/chart"))
    assert "schema 2" in refusal(registry.layout.add_document("manifest", fsLayers=[]))
    assert "4 MiB" in refusal(registry.layout.add_document("manifest", pad="x" * 5_000_000))

    def failure(descriptor):
        return ada.gathered(ada.submit(image=registry.push("v1", descriptor)))["error"]

    index = registry.layout.add_document("index", manifests=[tiny(registry)])
    assert "only for 'linux/other'. Build it with `docker build --platform" in failure(index)
    for _ in range(9):
        index = registry.layout.add_document("index", manifests=[index])
    assert "more than 8 indexes" in failure(index)
    assert "wrong size" in failure(tiny(registry, size=3))
    assert "wrong size" in failure(tiny(registry, size=30))
    assert "lost a piece" in failure(tiny(registry, digest=digest(b"lost")))
    assert (ada.charged(), cdn.seen) == (0, [])

    configure(image_registries="")
    assert "takes no images by reference" in refusal(tiny(registry))


@on_one_database
def test_a_registrys_outage_is_ours_and_is_retried(ada, registry, configure):
    reference = registry.push("v1", tiny(registry))
    for status in (429, 500):
        registry.interfere = lambda _, status=status: Response(status=status)
        assert f"{registry.host} is busy" in problem(ada.submit(image=reference), 503)
    registry.interfere = lambda _: None
    lease = claim(ada.site, ada.submit(image=reference).json["id"])

    def pull():
        row = lease.submission
        return b"".join(
            registries.pull(ada.site.settings, row.image, row.image_digest, "", lambda: None)
        )

    for place, answer, cause in [
        ("/blobs/", Response(b"{]"), "layer that does not match"),
        ("/manifests/", Response(b"{}"), "manifest that does not match"),
        ("/token", Response(b"[]"), "gives no token"),
        ("/blobs/", Response(status=302, headers={"Location": "again"}), "redirects more"),
    ]:
        registry.interfere = lambda request, at=place, it=answer: at in request.path and it
        with pytest.raises(PlatformError, match=cause):
            prepare(Assignment(ada.site, None, lease, lambda: False))
    registry.interfere = lambda _: None
    assert b"oci-layout" in pull()

    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        down = f"127.0.0.1:{unanswered.getsockname()[1]}"
        configure(image_registries=f"http://{down}")
        assert "cannot be reached" in problem(ada.submit(image=f"{down}/agent"), 503)


@on_one_database
@pytest.mark.parametrize("challenge", ["bearer", "basic"])
def test_credentials_stay_with_the_registry_which_cannot_send_us_just_anywhere(
    ada, registry, cdn, configure, challenge
):
    def outcome():
        return ada.gathered(ada.submit(image=registry.push("v1", tiny(registry))))

    registry.challenge, registry.login = challenge, ("site", "pass:word=")
    assert "public" in problem(ada.submit(image=registry.push("v1", tiny(registry))), 422)
    configure(registry_logins=f"{cdn.host}=other:secret {registry.host}=site:pass:word=")
    port = cdn.host.partition(":")[2]
    for registry.cdn in (f"http://{cdn.host}", f"https://{cdn.host}", f"https://localhost:{port}"):
        assert "private or not HTTPS" in outcome()["error"]
    if challenge == "bearer":
        registry.realm = f"https://{cdn.host}/token"
        assert "private or not HTTPS" in problem(ada.submit(image=f"{registry.host}/lab/a"), 422)
    assert cdn.seen == []

    configure(registry_backends=f"http://{cdn.host}")
    registry.cdn, registry.realm = f"http://{cdn.host}", None
    assert outcome()["arrived"]
    assert [request.headers.get("Authorization") for request in cdn.seen] == [None, None]
    assert "pass:word" not in repr(ada.site.settings)


def test_docker_hubs_short_names_and_wrong_settings():
    def settings(**given):
        return Settings.from_environment(database_url="", blob_url="", **given)

    hub = settings(image_registries="docker.io")
    for name in ("agent", "docker.io/agent:latest", "index.docker.io/library/agent"):
        reference = parse(hub, name)
        assert str(reference) == "docker.io/library/agent:latest"
        assert reference.origin == "https://registry-1.docker.io"
    with pytest.raises(InputError, match="WORLDBOARD_IMAGE_REGISTRIES"):
        settings(image_registries="ftp://example.org")
    with pytest.raises(InputError, match="WORLDBOARD_REGISTRY_LOGINS") as refusal:
        settings(registry_logins="user:hunter2")
    assert "hunter2" not in str(refusal.value)


@on_one_database
def test_a_public_cdn_is_looked_up_once_and_must_prove_its_name(
    ada, registry, cdn, tmp_path, monkeypatch
):
    certificate = make_ssl_devcert(str(tmp_path / "cdn"), host="cdn.test")
    look_up, names = socket.getaddrinfo, []

    def on_loopback(host, *rest, **options):
        names.append(host)
        return look_up("127.0.0.1", *rest, **options)

    with listening(cdn, ssl_context=certificate) as address:
        monkeypatch.setenv("SSL_CERT_FILE", certificate[0])
        monkeypatch.setattr(socket, "getaddrinfo", on_loopback)
        monkeypatch.setattr("worldboard.store.registries._session._is_public", lambda _: True)
        port = address.partition(":")[2]
        registry.cdn = f"https://cdn.test:{port}"
        assert ada.gathered(ada.submit(image=registry.push("v1", tiny(registry))))["arrived"]
        assert [request.host for request in cdn.seen] == [f"cdn.test:{port}"] * 2
        assert [name for name in names if name != "127.0.0.1"] == [b"cdn.test"] * 2
        registry.cdn = f"https://other.test:{port}"
        with pytest.raises(PlatformError, match="cannot be reached"):
            ada.gathered(ada.submit(image=registry.push("v1", tiny(registry))))


@on_one_database
def test_the_command_submits_a_reference_under_a_key(ada, registry):
    manifest, token = tiny(registry), ada.bearer["Authorization"].split()[1]
    reference = registry.push("v1", manifest)
    first = ada.submit(key="nightly", image=reference).json["id"]
    registry.push("v1", tiny(registry))
    with listening(ada.app) as host:
        how = ("--image", reference, "--idempotency-key", "nightly")
        done = worldboard("submit", "maze", *how, url=host, token=token)
    assert done.stdout.strip() == first and f"Pinned to {manifest['digest']}" in done.stderr
