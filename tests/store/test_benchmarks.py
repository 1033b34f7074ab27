from dataclasses import replace

import pytest

from tests.store.desk import TRACK, dataset
from worldboard.errors import InputError, NotFoundError
from worldboard.limits import Limits
from worldboard.store.versions import benchmarks


@pytest.mark.parametrize(
    "changed",
    [
        dataset(content=b"other"),
        replace(dataset(), rules={"calls": 1}),
        replace(dataset(), limits=Limits(memory_mib=64)),
    ],
    ids=["data", "rules", "limits"],
)
def test_any_change_is_a_new_version_and_the_old_one_stays(site, changed):
    first, _ = benchmarks.publish(site, "bench", TRACK, dataset())
    second, is_new = benchmarks.publish(site, "bench", TRACK, changed)
    assert (is_new, second.version) == (True, 2)
    assert benchmarks.get(site, "bench", 1).digest == first.digest != second.digest
    assert benchmarks.latest(site) == [second]


def test_publishing_the_same_data_again_keeps_the_board(site, desk):
    desk.scored(1.0)
    version, is_new = benchmarks.publish(site, "bench", TRACK, dataset())
    assert (is_new, version.version, len(desk.board())) == (False, 1, 1)


def test_missing_version_names_the_latest(site, desk):
    with pytest.raises(NotFoundError, match="Its latest is 1"):
        benchmarks.get(site, "bench", 10**30)


@pytest.mark.parametrize("slug", ["", "My Bench", "a/b", "..", "a\n"])
def test_slug_must_fit_in_an_address(site, slug):
    with pytest.raises(InputError, match="cannot name a benchmark"):
        benchmarks.publish(site, slug, TRACK, dataset())


def test_each_edition_is_published_once_whatever_is_imported_after_it(site):
    benchmarks.publish(site, "bench", TRACK, dataset(), edition=1)
    benchmarks.publish(site, "bench", TRACK, dataset(content=b"imported"))
    assert benchmarks.publish(site, "bench", TRACK, dataset(), edition=1)[1] is False
    assert benchmarks.of_edition(site, "bench", 1).version == 1
    assert benchmarks.of_edition(site, "bench", 2) is None
