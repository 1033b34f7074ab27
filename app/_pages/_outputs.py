"""What pages ask about a benchmark that takes a model's outputs."""

from worldboard.app._current import current_site
from worldboard.schemas import Benchmark
from worldboard.store.versions import handouts, wording


def formats_of(benchmark: Benchmark) -> str:
    outputs = wording.outputs_of(benchmark.track)
    return outputs.formats if outputs else ""


def has_dev_split(benchmark: Benchmark) -> bool:
    return handouts.has_dev_split(current_site(), benchmark.slug, benchmark.version)
