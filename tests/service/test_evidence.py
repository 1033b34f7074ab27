import gzip
import json
import zipfile

import pytest

from tests.servers import worldboard
from worldboard.evidence import verify


@pytest.fixture
def parts(local_run):
    with zipfile.ZipFile(local_run[1]) as bundle:
        return {name: bundle.read(name) for name in bundle.namelist()}


def pack(parts, folder):
    with zipfile.ZipFile(folder / "bundle.zip", "w") as bundle:
        for name, data in parts.items():
            bundle.writestr(name, data)
    return folder / "bundle.zip"


def test_untouched_bundle_holds(parts, tmp_path):
    report = verify(pack(parts, tmp_path))
    assert (report.episodes, report.result_checked, report.faults) == (6, True, [])


@pytest.mark.parametrize(
    ("folder", "slash"), [("", "/"), ("./", "/"), ("my evidence/", "/"), ("evidence/", "\\")]
)
def test_bundle_holds_once_zipped_again_but_not_with_a_stray(parts, tmp_path, folder, slash):
    litter = dict.fromkeys(("episodes/", "episodes/.DS_Store", "._bundle.json"), b"")
    again = {(folder + name).replace("/", slash): data for name, data in (parts | litter).items()}
    again[f"__MACOSX/{folder}._episodes"] = b"x"
    assert verify(pack(again, tmp_path)).faults == []
    assert "no part of" in verify(pack(again | {"episodes/0/more.txt": b""}, tmp_path)).faults[0]


def test_part_that_is_removed_emptied_or_given_twice_is_found(parts, tmp_path):
    def faults(changed):
        return " ".join(verify(pack(changed, tmp_path)).faults)

    log = "episodes/0/log.txt"
    assert "log.txt has been removed" in faults(
        {name: parts[name] for name in parts.keys() - {log}}
    )
    assert "emptied or added" in faults(parts | {"episodes/0/exchanges.jsonl.gz": b""})
    within = {f"evidence/{name}": data for name, data in parts.items()}
    assert "two files of one name" in faults({log: b"Another log."} | within)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda index: index["episodes"][0]["outcome"].update(score=0.5), "claims 0.5"),
        (lambda index: index["result"].update(score=0.5), "does not follow"),
        (lambda index: index["episodes"].pop(), "some are missing"),
        (lambda index: index["episodes"].append(index["episodes"][0]), "twice"),
        (lambda index: index.update(sealed_result=index["result"]), "version has none"),
        (lambda index: index["result"].update(ci=[0.99, 1]), "does not follow"),
        (lambda index: index.update(complete=False) or index["result"].update(score=0), "follow"),
        (lambda index: index["episodes"][0]["episode"].update(files=[]), "cannot play it"),
        (lambda index: index.update(digest="0" * 64), "digest"),
        (lambda index: index["episodes"][0].update(position=1), "not those of the version"),
    ],
)
def test_changed_claim_is_found(parts, tmp_path, change, fault):
    index = json.loads(parts["bundle.json"])
    change(index)
    parts["bundle.json"] = json.dumps(index)
    assert fault in " ".join(verify(pack(parts, tmp_path)).faults)


@pytest.mark.parametrize(
    "change",
    [
        lambda transcript: transcript.replace(b'"red"', b'"blue"', 1),
        lambda transcript: transcript.replace(b'{"tool":"go_to_test"', b'{"tool":"noop"'),
        lambda transcript: transcript[: len(transcript) // 2],
        lambda transcript: transcript * 2,
    ],
)
def test_changed_transcript_is_found(parts, tmp_path, change):
    name = "episodes/0/transcript.jsonl.gz"
    parts[name] = gzip.compress(change(gzip.decompress(parts[name])))
    assert "transcript" in " ".join(verify(pack(parts, tmp_path)).faults)


def test_changed_data_makes_verify_exit_with_an_error(parts, tmp_path):
    name = next(name for name in parts if name.startswith("data/"))
    parts[name] += b" "
    done = worldboard("verify", pack(parts, tmp_path))
    assert (done.returncode, done.stdout) == (1, "")
    assert "does not match its SHA-256" in done.stderr
