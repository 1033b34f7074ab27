"""Submissions to the production stack while its parts fail. Exits with 0 only if none suffers."""

import argparse
import random
import secrets
import signal
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.faults import agents, faults, witness
from tests.faults.stack import ROOT, docker, run, running_stack
from tests.servers import eventually
from tests.worldtest.sample import write_dataset
from worldboard import Client
from worldboard.client import ApiError
from worldboard.evidence import verify

BENCHMARK = "sample"
WORKERS = 3
KINDS = len(agents.SOURCES)
NEW_FILES = 0.25
"""The share of uploads that no worker has an image of."""

_MAKE_TOKENS = """
import sys
from worldboard.store import Settings, Site
from worldboard.store.identity import accounts
site = Site(Settings.from_environment())
for name in sys.argv[1:]:
    print(accounts.create_token(site, accounts.ensure(site, name), "faults"))
"""


def furnish(stack, folder, teams):
    """Publish the benchmark, and give a client for each team."""
    web = stack.one("web")
    docker("cp", write_dataset(folder / "dataset"), f"{web}:/backups/dataset")
    stack.worldboard("benchmark", "import", "/backups/dataset", "--name", BENCHMARK, "--runs", 2)
    tokens = docker("exec", web, "python", "-c", _MAKE_TOKENS, *teams).split()
    clients = [Client(stack.url, token) for token in tokens]
    for client in clients:
        # A client waits through an outage only for a site that has answered it.
        client.leaderboard(BENCHMARK)
    return clients


def submit(client, path, at=0.0):
    time.sleep(max(0, at - time.monotonic()))
    return client.submit(BENCHMARK, path).id


def under_faults(stack, folder, clients, chance, rounds, gap):
    """Each team sends each kind of agent once, which is its whole quota. Gives each id's kind."""
    plan = faults.schedule(chance, rounds, gap)
    orders = [(client, kind) for client in clients for kind in range(KINDS)]
    chance.shuffle(orders)
    started = time.monotonic()
    with ThreadPoolExecutor(len(orders)) as pool:
        sent = []
        for number, (client, kind) in enumerate(orders):
            mark = secrets.token_hex(8) if chance.random() < NEW_FILES else ""
            path = agents.write(folder / f"disturbed-{number}", kind, mark)
            at = started + plan[-1].at * number / len(orders)
            sent.append((pool.submit(submit, client, path, at), kind))
        for name, count in sorted(faults.inflict(stack, plan).items()):
            print(f"{count:4} x {name}")
        return [(receipt.result(), kind) for receipt, kind in sent]


def harm_to_submissions(stack, calm, disturbed):
    endings, events = witness.endings(stack), witness.events(stack)
    if len(set(dict(disturbed))) != len(disturbed):
        yield "Two uploads were given one id."
    for extra in endings.keys() - dict(disturbed).keys() - set(calm):
        yield f"{extra} was stored, and nobody was told of it."
    for id, kind in disturbed:
        found, expected = endings.get(id, {}), endings[calm[kind]]
        for field in expected:
            if found.get(field) != expected[field]:
                yield f"{id}: {field} is {found.get(field)!r}, not {expected[field]!r}."
        if events["ended"][id] != 1:
            yield f"{id} ended {events['ended'][id]} times."
    for id in events["rewritten"]:
        yield f"An episode of {id} was changed after it was written."
    print(
        f"{events['expired'].total()} leases ran out. {events['reclaimed'].total()} jobs were "
        f"claimed again, of {len(events['reclaimed'])} submissions."
    )
    if not events["expired"]:
        yield "No lease ran out, so the faults missed the work and the run shows nothing."


def harm_to_the_site(folder, clients, calm, disturbed):
    client = clients[0]
    ranked = {entry.submission: entry.score for entry in client.leaderboard(BENCHMARK).entries}
    results = {id: client.submission(id).result for id in [*calm, *dict(disturbed)]}
    scored = {id: result.score for id, result in results.items() if result}
    if ranked != scored:
        yield f"The board and the results differ in {ranked.items() ^ scored.items()}."
    for id in scored:
        for fault in verify(client.evidence(id, folder / "evidence.zip")).faults:
            yield f"The evidence of {id} does not hold: {fault}"
    for number, client in enumerate(clients):
        try:
            submit(client, agents.write(folder / f"extra-{number}", 0, "one too many"))
            yield f"Team {number} has quota left."
        except ApiError as error:
            assert error.status == 429 and "submissions" in str(error), error


def main():
    parser = argparse.ArgumentParser(prog="make faults", description=__doc__)
    parser.add_argument("--teams", type=int, default=20, help=f"each sends {KINDS} submissions")
    parser.add_argument("--rounds", type=int, default=4, help="times that each fault strikes")
    parser.add_argument("--gap", type=float, default=20, help="mean seconds between two faults")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pull", action="store_true", help="use the registry's base images")
    parser.add_argument("--no-build", action="store_true", help="use the last run's image")
    parser.add_argument("--logs", type=Path, default=ROOT / "faults.log")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    with (
        tempfile.TemporaryDirectory() as temporary,
        running_stack(
            folder := Path(temporary),
            images="" if options.pull else run(ROOT / "tools/make-base-images"),
            workers=WORKERS,
            logs=options.logs,
            build=not options.no_build,
            shipped="none",
            lease_seconds=faults.LEASE_SECONDS,
            daily_submissions=KINDS,
        ) as stack,
    ):
        clients = furnish(stack, folder, [f"team-{number}" for number in range(options.teams + 1)])
        calm = [
            submit(clients[0], agents.write(folder / f"calm-{kind}", kind)) for kind in range(KINDS)
        ]
        eventually(lambda: witness.is_idle(stack), seconds=900, every=2)
        endings = witness.endings(stack)
        scores = [(endings[id]["result"] or {}).get("score") for id in calm]
        print("Undisturbed scores:", *(score and round(score, 3) for score in scores), flush=True)
        assert len(set(scores)) >= 8 and all(endings[id]["charged"] for id in calm), endings

        witness.install(stack)
        started, chance = time.monotonic(), random.Random(options.seed)
        disturbed = under_faults(stack, folder, clients[1:], chance, options.rounds, options.gap)
        mended = time.monotonic()
        stack.await_workers(WORKERS)
        eventually(lambda: witness.is_idle(stack), seconds=300 + 10 * len(disturbed), every=2)
        print(
            f"{len(disturbed)} submissions ended in {time.monotonic() - started:.0f} s, the last "
            f"{time.monotonic() - mended:.0f} s after the faults."
        )
        harm = [
            *harm_to_submissions(stack, calm, disturbed),
            *harm_to_the_site(folder, clients, calm, disturbed),
        ]
        eventually(lambda: not stack.sandboxes(), every=2)
    print(*harm or ["Each ended once, as its undisturbed twin did. No sandbox is left."], sep="\n")
    sys.exit(f"The containers' logs are in {options.logs}." if harm else 0)


main()
