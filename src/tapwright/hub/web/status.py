"""Health, which needs no token and so tells nothing else, and Prometheus metrics."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Metric, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from tapwright.hub.book import Status
from tapwright.hub.hub import Hub
from tapwright.hub.web.needs import TheHub

router = APIRouter()


@router.get("/health", openapi_extra={"security": []})
async def health() -> dict[str, str]:
    return {"status": "ok"}


@dataclass(eq=False)
class _Figures:
    hub: Hub

    def collect(self) -> Iterator[Metric]:
        dispatcher = self.hub.dispatcher
        phones = GaugeMetricFamily("tapwright_phones", "Phones that the hub knows.", labels=["kind", "online"])
        counted = Counter((one.kind, str(not one.problem).lower()) for one in self.hub.fleet.all().values())
        for labels, count in counted.items():
            phones.add_metric(labels, count)
        waiting = GaugeMetricFamily("tapwright_tasks", "Tasks that have not ended.", labels=["status"])
        for status, count in dispatcher.counts().items():
            waiting.add_metric([status], count)
        ended = CounterMetricFamily(
            "tapwright_tasks_ended", "Tasks that have ended since the start.", labels=["status"]
        )
        for status in (status for status in Status if not status.open):
            ended.add_metric([status], dispatcher.ended[status])
        yield from (phones, waiting, ended)


@router.get("/metrics", response_class=Response)
def metrics(hub: TheHub) -> Response:
    registry = CollectorRegistry()
    registry.register(_Figures(hub))
    ProcessCollector(registry=registry)
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)
