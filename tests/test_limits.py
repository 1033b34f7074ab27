"""docs/limits.md states what the code does."""

import gzip
import re
import tarfile
from importlib import import_module
from pathlib import Path

import pytest
from gunicorn.config import Config

from tests.sandboxes.conftest import Bench
from tests.sandboxes.uploads import tar, zipped
from worldboard.app._api._queries import PageQuery
from worldboard.errors import DatasetError, InputError
from worldboard.gateway._config import read_config
from worldboard.limits import MIB, Limits
from worldboard.publishing._archives import unpack
from worldboard.sandboxes import SandboxSettings
from worldboard.store import Settings

ROOT = Path(__file__).parents[1]
UNITS = {"KiB": 1024, "MiB": MIB}

# A row's name, and the constants behind its figures: in `worldboard`, or in a crate's source.
CONSTANTS = {
    "Body, but for an upload": "app._bodies:SMALL_BODY_BYTES",
    "Silence in mid-body": "app._bodies:_SILENCE_SECONDS",
    "Name of a user, team, submission or token": "store._names:MAX_NAME_CHARACTERS",
    "Idempotency key": "store.submitting.idempotency:LONGEST_KEY",
    "Life of a token, if it has an end": "store.identity.api_tokens:MAX_DAYS",
    "Life of an invitation": "schemas.accounts:MAX_INVITATION_DAYS",
    "Open invitations of a team": "store.identity.invitations:MAX_OPEN_PER_TEAM",
    "Manifest in a registry": "store.registries._images:_LARGEST_MANIFEST_MIB",
    "Redirects of a registry": "store.registries._session:_MOST_REDIRECTS",
    "Expansion": "sandboxes._unpacker.storage:FREE_EXPANSION,MAX_EXPANSION_RATIO",
    "Archives inside archives": "sandboxes._unpacker.submission:_MAX_NESTED_ARCHIVES",
    "Compressions of one file": "sandboxes._unpacker.archives:_MAX_COMPRESSIONS",
    "A path, and each name in it": "sandboxes._unpacker.wire:MAX_PATH_BYTES,MAX_NAME_BYTES",
    "Links followed in a path": "sandboxes._unpacker.tree:_MAX_LINKS",
    "Layers of an image": "sandboxes._unpacker.image:_MAX_LAYERS",
    "Manifest or configuration of an image": "sandboxes._unpacker.image:_MAX_JSON_BYTES",
    "Dockerfile": "sandboxes._unpacker.build:_MAX_DOCKERFILE_BYTES",
    "A value in a Dockerfile": "sandboxes._unpacker.dockerfile:_MAX_WORD",
    "Files of outputs": "tracks._uploads._refusals:MOST_FILES",
    "Expansion of outputs": "tracks._uploads._archives:_FREE_ROOM,_MOST_DEFLATE_GAIN",
    "Archives inside an archive of outputs": (
        "tracks.video._reading._clips:_DEEPEST tracks.state._reading._files:_DEEPEST"
    ),
    "One rollout, stored or decoded": "tracks._uploads._refusals:MOST_BYTES",
    "One episode's piece": "sandboxes.relay._splitter:LARGEST_PIECE",
    "Samples of a video rollout": "tracks.video._reading._axes:_MOST_SAMPLES",
    "A video's frame": "tracks.video._reading._videos:_MOST_PIXELS",
    "Length of a line": "sandboxes.relay._agent:_LONGEST_CALL",
    "Nesting of its JSON": "judge._calls:_DEEPEST",
    "An integer in it": "judge._calls:_LONGEST_INTEGER",
    "`say`": "protocol:MAX_SAY_CHARACTERS",
    "A research command": "sandboxes.relay._workshop:_LONGEST_LINE",
    "AlienCode: a probe, an answer": "aliencode/src/limits.rs:PROBE_BYTES,ANSWER_BYTES",
    "AlienCode: nesting": "aliencode/src/limits.rs:NESTING",
    "AlienLogic: a proof": "alienlogic/src/proof.rs:MAX_PROOF_LINES,MAX_PROOF_BYTES",
    "AlienLogic: a formula's parts, and its brackets": "alienlogic/src/syntax.rs:MAX_FORMULA_SIZE",
    "A request to a model": "gateway._http:LARGEST_REQUEST",
    "Nesting of a request's JSON": "gateway._json:_DEEPEST",
    "Connections of an agent": "sandboxes._port:MOST_CONNECTIONS",
    "Files in an uploaded archive": "publishing._archives:MOST_FILES",
    "Expansion of an uploaded archive": "publishing._archives:_FREE_EXPANSION,_MOST_EXPANSION",
    "Folders in a path": "publishing._archives:_DEEPEST",
    "A tar header": "publishing._archives:_LONGEST_HEADER",
    "A plan in TOML": "tracks._toml:LARGEST_FILE",
    "Autumn: source": "autumn/src/limits.rs:SOURCE_BYTES",
    "Autumn: brackets": "autumn/src/limits.rs:NESTING",
    "Autumn: recursion": "autumn/src/limits.rs:DEPTH",
    "Autumn: work in a step": "autumn/src/limits.rs:FUEL",
    "Autumn: values": "autumn/src/limits.rs:HEAP_WORDS",
    "Autumn: side of the grid": "autumn/src/limits.rs:GRID_SIZE",
    "Webhooks of a team": "store.webhooks._endpoints:_MOST_PER_TEAM",
    "Address of a webhook": "store.webhooks._addresses:_LONGEST_ADDRESS",
    "A webhook's answer": "worker._webhooks:_ANSWER_SECONDS",
    "Attempts at a webhook's message": "store.webhooks._outbox:MOST_ATTEMPTS",
    "Life of a webhook's delivery": "store.webhooks._outbox:_KEPT_DAYS",
    "Log kept of an episode": "sandboxes.relay._log:_USUAL_BYTES",
    "A stranger's failed log-in in the [audit log](accounts.md#the-audit-log)": (
        "store.identity.audit:_STRANGERS_KEPT_FOR"
    ),
    "A part of an evidence bundle, for `verify`": "evidence._parts:_LARGEST_PART",
}
OF_A_VERSION = {
    "Memory": "memory_mib",
    "Processor cores": "cpus",
    "Processes and threads": "processes",
    "`/tmp`": "scratch_mib",
    "stdout and stderr together": "output_mib",
    "Wait for one call": "reply_seconds",
    "All waits together": "episode_seconds",
}


def rows():
    table = re.search(r"^\| Limit \|.*?\n\n", (ROOT / "docs/limits.md").read_text(), re.M | re.S)
    return [
        [cell.strip() for cell in line.split("|")[1:-1]] for line in table[0].splitlines()[2:-1]
    ]


def figures(default):
    found = re.findall(r"(\d[\d,]*\d|\d) ?(\w*)", default)
    return [int(number.replace(",", "")) * UNITS.get(unit, 1) for number, unit in found]


def in_base_units(name, value):
    return value * (MIB if name.lower().endswith("_mib") else 8 if name.endswith("_WORDS") else 1)


def constant(place, name):
    if not place.endswith(".rs"):
        return getattr(import_module(f"worldboard.{place}"), name)
    source = (ROOT / "rust_core" / place).read_text()
    number, shift = re.search(rf"const {name}: \w+ = ([\d_]+)(?: << (\d+))?;", source).groups("0")
    return int(number) << int(shift)


def test_every_figure_is_the_codes():
    fields, gunicorn = Settings.model_fields | SandboxSettings.model_fields, Config()
    code = {
        "Request line": [gunicorn.limit_request_line],
        "Headers": [gunicorn.limit_request_fields, gunicorn.limit_request_field_size],
        "Items on a page of a list": [
            PageQuery.model_json_schema()["properties"]["limit"]["maximum"]
        ],
    }
    for row, name in OF_A_VERSION.items():
        code[row] = [in_base_units(name, getattr(Limits(), name))]
    for row, places in CONSTANTS.items():
        code[row] = [
            in_base_units(name, constant(place, name))
            for place, names in (each.split(":") for each in places.split())
            for name in names.split(",")
        ]
    stated, rates = {}, {}
    for row, default, setting, _ in (each for each in rows() if each[1]):
        name = "".join(re.findall(r"`(\w+)`", setting)).lower()
        if name.startswith("rate_"):
            rates[name] = default
            continue
        stated[row] = figures(default)
        if name:
            code[row] = [in_base_units(name, fields[name].default)]
    assert stated == code
    of_rates = (name for name in fields if name.startswith("rate_") and name != "rate_limits")
    assert rates == {name: fields[name].default for name in of_rates}


def test_every_quotation_is_the_codes():
    files = [*(ROOT / "rust_core").glob("*/src/**/*.rs"), *(ROOT / "worldboard").rglob("*.py")]
    files += [
        file for part in ("app", "sandboxes", "worker") for file in (ROOT / part).rglob("*.py")
    ]
    source = re.sub(r'"\n\s+f?"', "", "".join(file.read_text() for file in files))
    quoted = [words for *_, said in rows() for words in re.findall("“(.*?)”", said)]
    assert quoted and not [words for words in quoted if words not in source]


def test_an_agent_is_taken_at_a_limit_and_refused_by_name_past_it(tmp_path):
    agent = {"agent.py": "import sys\n"}
    nested = zipped({"b.zip": zipped({"c.tar": tar(agent)})})
    packed = gzip.compress(gzip.compress(gzip.compress(tar(agent))))
    manifest = '[{"Config": "c", "Layers": []' + " " * 16 * MIB + "}]"
    bench = Bench("bubblewrap", tmp_path)
    try:
        assert bench.prepare(nested) and bench.prepare(packed)
        assert "nested deeper than the limit of 3" in bench.refusal(zipped({"a.zip": nested}))
        assert "limit of 3 times" in bench.refusal(gzip.compress(packed))
        assert "limit of 16 MiB" in bench.refusal(zipped({"manifest.json": manifest, "c": "{}"}))
    finally:
        bench.close()


def header(name, size, kind):
    info = tarfile.TarInfo(name)
    info.size, info.type = size, kind
    return info.tobuf(tarfile.GNU_FORMAT)


@pytest.mark.parametrize(
    ("archive", "said"),
    [
        (lambda: header("././@LongLink", 2**33, tarfile.GNUTYPE_LONGNAME), "header past the limit"),
        (lambda: header("pax", 2**33, tarfile.XHDTYPE), "header past the limit of 1 MiB"),
        (lambda: header("././@LongLink", 0, tarfile.GNUTYPE_LONGNAME) * 2000, "damaged"),
        (lambda: tar({"__MACOSX/padding": bytes(2 * MIB)}), "unpacks to more than 1 MiB"),
        (lambda: tar({"a/" * 100 + "file": ""}), "limit of 100 folders"),
    ],
)
def test_an_organisers_archive_is_refused_before_it_fills_the_worker(tmp_path, archive, said):
    (tmp_path / "upload").write_bytes(gzip.compress(archive()))
    with pytest.raises(DatasetError, match=said):
        unpack(tmp_path / "upload", tmp_path / "data", MIB, lambda: None)


def test_a_deeply_nested_gateway_file_is_named(tmp_path):
    (tmp_path / "gateway.toml").write_text("a = " + "[" * 5000)
    with pytest.raises(InputError, match=r"gateway\.toml.*nested"):
        read_config(tmp_path / "gateway.toml")
