"""Defines the Prometheus metrics of GET /metrics. No label ever holds a client's text."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from wordpin.server.admission import Admission
from wordpin.server.served import ServedModel

SECONDS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 30, 60, 120)


class Metrics:
    def __init__(self, served: ServedModel, admission: Admission) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.calls = Counter("wordpin_calls", "Calls of /v1/generate, by status", ["status"], registry=registry)
        self.seconds = Histogram("wordpin_call_seconds", "Of calls with status 200", buckets=SECONDS, registry=registry)
        self.sentences = Counter("wordpin_sentences", "Sentences that were served", registry=registry)
        self.shortfalls = Counter("wordpin_shortfalls", "Requests that got too few sentences", registry=registry)
        gauges = {
            "calls_in_progress": ("Calls that are admitted and not yet answered", lambda: len(admission.planned)),
            "round_seconds": ("What a round of drafts costs under load", lambda: admission.seconds_a_round),
            "model_swaps": ("New champions that were taken up", lambda: served.swaps),
            "model_load_failures": ("New champions that could not be loaded", lambda: served.failures),
        }
        for name, (meaning, read) in gauges.items():
            Gauge(f"wordpin_{name}", meaning, registry=registry).set_function(read)
