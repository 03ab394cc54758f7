"""The proxy's own figures since it started. Plain dicts here; `/metrics` exposes them."""

from collections import Counter, defaultdict


class Counters:
    """Label values must come from the config or from a fixed list, never from what a sender says."""

    def __init__(self) -> None:
        self.values: defaultdict[str, Counter[tuple[tuple[str, str], ...]]] = defaultdict(Counter)

    def add(self, name: str, amount: int = 1, /, **labels: str) -> None:
        """`name` is the Prometheus name without `_total`, such as `otelcol_receiver_accepted_spans`."""
        self.values[name][tuple(labels.items())] += amount

    def drop(self, reason: str, amount: int = 1) -> None:
        self.add("spanloom_dropped", amount, reason=reason)

    def drops(self) -> dict[str, int]:
        return {labels[0][1]: count for labels, count in list(self.values["spanloom_dropped"].items())}
