"""A site's figures, in Prometheus's text format."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version

from prometheus_client import Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from worldboard.schemas.operations import Readiness
from worldboard.store import Site
from worldboard.store.operating import gauges
from worldboard.store.operating.probing import in_background

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_PATIENCE_SECONDS = 5

log = logging.getLogger(__name__)


def render(site: Site, readiness: Readiness, requests: Collector | None) -> bytes:
    """What SQL holds is left out while the database is away, which `worldboard_up` then says."""
    parts: dict[tuple[str, ...], float]
    parts = {(name,): float(check.ok) for name, check in readiness.checks.items()}
    metrics = [
        _gauge("build_info", "The release.", ["version"], {(version("worldboard"),): 1}),
        _gauge("up", "Whether a part passes its check in /readyz.", ["part"], parts),
        *(_stored(site) if readiness.checks["database"].ok else ()),
        *(requests.collect() if requests else ()),
    ]
    return generate_latest(_Collected(metrics))


def _stored(site: Site) -> Iterator[Metric]:
    try:
        read = in_background(lambda: gauges.read(site)).result(_PATIENCE_SECONDS)
    except Exception as error:
        log.warning("The metrics lack the database's figures: %r", error)
        return
    for each in read:
        yield _gauge(each.name, each.meaning, each.labels, each.values)


def _gauge(
    name: str, meaning: str, labels: Sequence[str], values: Mapping[tuple[str, ...], float]
) -> Metric:
    family = GaugeMetricFamily(f"worldboard_{name}", meaning, labels=labels)
    for which, value in sorted(values.items()):
        family.add_metric(which, value)
    return family


class _Collected(Collector):
    def __init__(self, metrics: Iterable[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> Iterable[Metric]:
        return self._metrics
