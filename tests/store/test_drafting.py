"""Making versions from data: the same data twice, sealed splits, and a worker's imports."""

from dataclasses import replace

import pytest

from tests.store.desk import TRACK
from worldboard.errors import ConflictError, DatasetError
from worldboard.schemas import ImportOrder, Recipe
from worldboard.store.scheduling import leases
from worldboard.store.versions import benchmarks, drafting, imports, lifecycle, notices
from worldboard.tracks import Dataset, Episode, draw_seed


def source(*tasks, generated=True, rules=None):
    def draw(secret):
        split = "test" if secret else "dev"
        files = {
            task: f"{task} {draw_seed(secret or b'', task) * generated}".encode() for task in tasks
        }
        seed = draw_seed(secret or b"")
        episodes = [
            Episode(split=split, task=task, family="f", run=0, agent_seed=seed, files=(task,))
            for task in tasks
        ]
        # With a `dev` episode, so that none has to be generated as a sample.
        sample = Episode(split="dev", task="sample", family="f", run=0, agent_seed=1, files=())
        return Dataset("Title", f"On {tasks}.", [sample, *episodes], files, rules or {})

    return drafting.Source(TRACK, draw)


def make(site, data, held_out=None, *, slug="bench", draft=False, **recipe):
    candidate = drafting.make(site, slug, data, Recipe(**recipe), held_out)
    return benchmarks.publish_candidate(site, candidate, draft=draft)


def files_of(site, version, split):
    with site.reading() as session:
        row = benchmarks.find_any(session, version.slug, version.version)
    manifest = benchmarks.manifest_of(site, row)
    episodes = (each for each in manifest.episodes if each.split == split)
    return {manifest.files[name] for each in episodes for name in each.files}


def test_the_same_data_again_keeps_its_draft_and_then_publishes_it(site):
    def again(**how):
        version, is_new = make(site, source("a"), hidden=True, seal=True, **how)
        return version.version, version.state, version.title, is_new

    assert again(draft=True) == (1, "draft", "Title", True)
    assert again(draft=True, title="Mine") == (1, "draft", "Mine", False)
    assert again() == (1, "published", "Mine", True)
    assert again() == again(draft=True) == (1, "published", "Mine", False)
    with pytest.raises(ConflictError, match="title never changes"):
        again(title="Other")
    lifecycle.close(site, "bench", 1)
    assert again(draft=True) == (2, "draft", "Title", True)


def test_each_version_has_its_own_sealed_draw_and_retiring_renews_the_hidden_one(site):
    def version(**how):
        return make(site, source("a", "b"), hidden=True, seal=True, **how)[0]

    versions = [version(), version(cpus=2)]
    assert files_of(site, versions[0], "test") == files_of(site, versions[1], "test")
    versions.append(version(slug="other"))
    for each in versions:
        lifecycle.retire(site, each.slug, each.version)
    versions.append(version())
    assert len(set().union(*(files_of(site, each, "private") for each in versions))) == 8
    assert files_of(site, versions[0], "test").isdisjoint(files_of(site, versions[3], "test"))


def test_a_sealed_draw_is_refused_if_another_version_took_its_number(site):
    late = drafting.make(site, "bench", source("a"), Recipe(seal=True))
    make(site, source("b"))
    with pytest.raises(ConflictError, match="changed while"):
        benchmarks.publish_candidate(site, late, draft=True)


def test_only_data_that_nobody_has_seen_can_be_sealed(site):
    def fixed(*tasks, **how):
        return source(*tasks, generated=False, **how)

    def refused(reason, *sources, **recipe):
        with pytest.raises(DatasetError, match=reason):
            make(site, *sources, **recipe)

    refused("cannot be drawn afresh", fixed("a"), seal=True, hidden=True)
    refused("task a is in the rest", fixed("a"), fixed("a", "b"))
    refused(r"other rules than the rest \(calls\)", fixed("a"), fixed("b", rules={"calls": 1}))
    version, _ = make(site, fixed("a"), fixed("unheard-of"), hidden=True)
    assert version.sealed_tasks == 1
    assert "unheard-of" not in version.model_dump_json()
    refused("already scored or public in bench v1", fixed("c"), fixed("a"), slug="other")
    refused("are sealed in bench v1", fixed("unheard-of"), slug="other")
    make(site, fixed("c"), fixed("unheard-of"), draft=True)
    assert "bench v2 seals some" in notices.before(site, "bench", 1, "close")[-1]
    lifecycle.retire(site, "bench", 1)
    refused("already scored", fixed("d"), fixed("unheard-of"))
    refused("became public when bench v1 was retired", fixed("a"), hidden=True)


def test_a_draft_whose_sealed_data_became_public_meanwhile_is_not_published(site):
    held_out = source("unheard-of", generated=False)
    make(site, source("a"), held_out, hidden=True, draft=True)
    make(site, held_out, slug="other")
    with pytest.raises(ConflictError, match="already scored or public in other v1"):
        lifecycle.publish(site, "bench", 1)


def test_an_import_is_fenced_and_is_not_tried_for_ever(site, desk):
    ordered = imports.order(site, ImportOrder(benchmark="worldtest-mini", shipped=True))
    candidate = drafting.make(site, "worldtest-mini", source("a"), Recipe())
    late = desk.claim()
    assert imports.get(site, ordered.id).status == "running"
    desk.let_time_pass()
    leases.release_expired(site)
    with pytest.raises(leases.LeaseLost):
        imports.add_draft(site, late, candidate, ImportOrder())
    for _ in range(2):
        leases.retry_later(site, desk.claim())
        desk.let_time_pass()
    assert leases.claimable(site) == []
    failed = imports.get(site, ordered.id)
    assert (failed.status, failed.version) == ("failed", None)
    assert "stopped trying" in failed.error


def test_a_draft_of_an_edition_is_not_published_by_the_next_start(site):
    shipped = replace(source("a"), edition=1)
    make(site, shipped, draft=True)
    version, is_new = benchmarks.publish(site, "bench", TRACK, shipped.draw(site.secret), edition=1)
    assert (version.state, is_new) == ("draft", False)
    assert make(site, shipped, seal=True)[0].version == 2
