"""Times a large blob through each store, and a backup and restore, beside plain copies.

    python -m benchmarks.blob_store [--mib 5120] [--blobs 5000]

It starts its own SeaweedFS, and needs three times the large blob's size in TMPDIR.
"""

import argparse
import os
import resource
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import figures
from benchmarks.harness.timing import WALL, copy_seconds, seconds
from tests.servers import running_s3
from tests.store.desk import Desk
from worldboard.store import Settings, Site, backups
from worldboard.store._settings import StorageSettings
from worldboard.store.blobs import StagedBlob, open_blobs
from worldboard.store.scheduling import pieces
from worldboard.store.tables import Submission

Row = list[str]


def peak_mib() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def shell(command: str, folder: Path) -> float:
    return seconds(lambda: subprocess.run(command, shell=True, cwd=folder, check=True), WALL)


def row(what: str, ours: float, baseline: str, theirs: float) -> Row:
    return [what, f"{ours:.1f} s", f"`{baseline}`, {theirs:.1f} s", f"{ours / theirs:.1f}"]


def write(staged: StagedBlob, mib: int) -> None:
    # One random MiB will do: neither store looks for repeats within a blob.
    chunk = os.urandom(1 << 20)
    for _ in range(mib):
        staged.write(chunk)
    staged.flush()


def large_blob(folder: Path, mib: int) -> Iterator[Row]:
    with running_s3() as s3:
        copying = None
        for name in ("a folder", "S3"):
            with tempfile.TemporaryDirectory(dir=folder) as own:
                url = s3.new_store() if name == "S3" else f"{own}/blobs"
                blobs = open_blobs(url, StorageSettings(blob_cache_dir=Path(own, "cache")))
                with blobs.stage() as staged:
                    keeping = seconds(partial(write, staged, mib), WALL)
                    keeping += seconds(partial(blobs.keep, staged), WALL)
                if name == "S3":
                    fetching = seconds(partial(blobs.path, staged.digest), WALL)
                copying = copying or copy_seconds(blobs.path(staged.digest))
            yield row(f"Keep {mib:,} MiB in {name}", keeping, "cp", copying)
        yield row("Fetch it from S3, and check it", fetching, "cp", copying)


def whole_site(folder: Path, count: int) -> Iterator[Row]:
    settings, file = Settings.embedded(folder / "data"), folder / "backup.tar"
    with Site(settings) as site:
        submission = Desk(site).scored(1.0)
        listing = pieces.keep(site, ((each, os.urandom(50_000)) for each in range(count)))
        with site.writing() as session:
            session.get_one(Submission, submission).pieces = listing
    taking = seconds(lambda: backups.take_to_file(settings, file), WALL)
    packing = shell("tar -cf plain.tar data && sync plain.tar", folder)
    yield row(f"Back up {count:,} blobs of 50 kB", taking, "tar -c", packing)
    with file.open("rb") as source:
        restoring = seconds(
            partial(backups.restore, Settings.embedded(folder / "new"), source), WALL
        )
    unpacking = shell("mkdir out && tar -xf plain.tar -C out && sync -f out", folder)
    yield row("Restore them", restoring, "tar -x", unpacking)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mib", type=int, default=5120)
    parser.add_argument("--blobs", type=int, default=5000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        before = peak_mib()
        rows = list(large_blob(Path(folder), arguments.mib))
        growth = peak_mib() - before
        rows += whole_site(Path(folder), arguments.blobs)
    figures.table(["Work", "Time", "Baseline", "Ratio"], rows)
    figures.say(f"The large blob adds {growth:.0f} MiB to the process's peak memory.")


if __name__ == "__main__":
    main()
