"""Runs every check, whatever becomes of the others."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from worldboard._logs import masked
from worldboard.errors import InputError, WorldboardError
from worldboard.hosting.doctor import _configuration, _sandbox, _storage, _work
from worldboard.hosting.doctor._findings import Finding, Skipped, failed
from worldboard.hosting.doctor._patient import Patient
from worldboard.store.operating.probing import in_background


@dataclass(frozen=True)
class _Check:
    run: Callable[[Patient], Iterable[Finding]]
    fix: str
    """For when it raises or hangs."""
    seconds: float = 30


_OF_DATABASE = "See that the database runs, and that this machine can reach it."
CHECKS = {
    "settings": _Check(_configuration.settings, "Correct or unset them."),
    "database": _Check(_storage.database, _OF_DATABASE, seconds=120),
    "blobs": _Check(
        _storage.blobs, "See that the blob store runs, has room and lets this user write.", 120
    ),
    "redis": _Check(_work.redis, "Start Redis, or correct WORLDBOARD_REDIS_URL."),
    "workers": _Check(_work.workers, _OF_DATABASE),
    "jobs": _Check(_work.jobs, _OF_DATABASE),
    "clock": _Check(_work.clock, _OF_DATABASE),
    "disk": _Check(_storage.disk, "See that this user may enter the folder."),
    "gateway": _Check(_configuration.gateway_file, "Correct the file, or WORLDBOARD_GATEWAY."),
    "vault": _Check(_configuration.vault, "Restore vault.key, or set WORLDBOARD_VAULT_KEY."),
    "public": _Check(_configuration.public, "Correct the settings."),
    # Last, and patient: the first sandbox on a machine waits for its image to be made.
    "sandbox": _Check(
        _sandbox.sandbox, "Mend Docker or bubblewrap. Where no worker runs, --skip sandbox.", 900
    ),
}


def examine(data: Path | None, skip: Collection[str] = ()) -> Iterator[tuple[str, Finding]]:
    """Of the site in `data`, or else the environment's, or else this machine alone."""
    if unknown := sorted(set(skip) - CHECKS.keys()):
        raise InputError(f"There is no check {unknown[0]!r}. Skip any of: {', '.join(CHECKS)}.")
    patient = Patient(data)
    for name, check in CHECKS.items():
        found = [Finding("skipped", "As asked.")] if name in skip else _run(check, patient)
        for finding in found:
            yield name, replace(finding, detail=masked(finding.detail))


def _run(check: _Check, patient: Patient) -> list[Finding]:
    found: list[Finding] = []

    def gather() -> None:
        # One by one, so that what it found before it raised or hung is kept.
        for finding in check.run(patient):
            found.append(finding)

    ending = in_background(gather)
    try:
        error = ending.exception(check.seconds)
    except TimeoutError:
        return [*found, failed(f"No answer came in {check.seconds:g} seconds.", check.fix)]
    if isinstance(error, Skipped):
        return [*found, Finding("skipped", str(error))]
    if error is not None:
        said = (
            str(error) if isinstance(error, WorldboardError) else f"{type(error).__name__}: {error}"
        )
        found.append(failed(said, check.fix))
    return found
