"""Which episodes `worldboard run` plays."""

import pytest

from worldboard import local
from worldboard.errors import InputError
from worldboard.schemas import Recipe
from worldboard.tracks import Manifest, unwatched


@pytest.mark.parametrize("slug", ["worldtest-mini", "clearing", "alien-logic"])
def test_runs_takes_the_first_runs_of_a_shipped_benchmark_and_draws_no_more(slug):
    def manifest(runs):
        track, dataset = local.load_benchmark(slug, Recipe(runs=runs), unwatched)
        return Manifest.of(dataset, track=track.name, scorer_version=track.scorer_version)

    whole, first = manifest(None), manifest(1)
    assert list(first.episodes) == [each for each in whole.episodes if each.run == 0]
    with pytest.raises(InputError, match=f"at most {whole.runs('dev')}"):
        manifest(1000)
