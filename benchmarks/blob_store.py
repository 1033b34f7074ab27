"""Times a large blob through S3, and a backup and restore, beside plain copies of the same bytes.

    python benchmarks/blob_store.py [--mib 5120] [--blobs 5000]

It starts its own SeaweedFS, and needs four times the large blob's size in TMPDIR.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.servers import running_s3
from tests.store.desk import Desk
from worldboard.store import Settings, Site, backups, pieces
from worldboard.store._settings import StorageSettings
from worldboard.store.blobs import open_blobs
from worldboard.store.tables import Submission


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_mib() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def shell(command: str, folder: Path) -> float:
    return seconds(lambda: subprocess.run(command, shell=True, cwd=folder, check=True))


def report(what: str, ours: float, baseline: str, theirs: float) -> None:
    print(f"{what}: {ours:.1f} s. {baseline}: {theirs:.1f} s. Ratio {ours / theirs:.2f}")


def large_blob(folder: Path, mib: int) -> None:
    with running_s3() as s3:
        blobs = open_blobs(s3.new_store(), StorageSettings(blob_cache_dir=folder))
        before = peak_mib()
        with blobs.stage() as staged:
            for _ in range(mib):
                staged.write(os.urandom(1 << 20))
            staged.flush()
            copying = shell(f"cp --reflink=never {staged.path} copy && sync copy", folder)
            (folder / "copy").unlink()
            report(f"Keep {mib} MiB", seconds(lambda: blobs.keep(staged)), "cp", copying)
        report("Fetch and check it", seconds(lambda: blobs.path(staged.digest)), "cp", copying)
        print(f"Peak memory: {before:.0f} MiB before, and {peak_mib():.0f} MiB after")


def whole_site(folder: Path, count: int) -> None:
    settings, file = Settings.embedded(folder / "data"), folder / "backup.tar"
    with Site(settings) as site:
        submission = Desk(site).scored(1.0)
        listing = pieces.keep(site, ((each, os.urandom(50_000)) for each in range(count)))
        with site.writing() as session:
            session.get_one(Submission, submission).pieces = listing
    taking = seconds(lambda: backups.take_to_file(settings, file))
    packing = shell("tar -cf plain.tar data && sync plain.tar", folder)
    report(f"Back up {count} blobs of 50 kB", taking, "tar -c", packing)
    with file.open("rb") as source:
        restoring = seconds(lambda: backups.restore(Settings.embedded(folder / "new"), source))
    unpacking = shell("mkdir out && tar -xf plain.tar -C out && sync -f out", folder)
    report("Restore them", restoring, "tar -x", unpacking)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mib", type=int, default=5120)
    parser.add_argument("--blobs", type=int, default=5000)
    arguments = parser.parse_args()
    for measure, size in ((large_blob, arguments.mib), (whole_site, arguments.blobs)):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), size)


if __name__ == "__main__":
    main()
