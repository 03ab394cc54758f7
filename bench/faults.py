"""The fault test at length: `python -m bench.faults [SEED]`."""

import sys
import tempfile
from pathlib import Path

from bench.report import Row, show
from tests.support import faults

KILLS = 200


def run(seed=1):
    with tempfile.TemporaryDirectory() as folder:
        outcome = faults.run(Path(folder), KILLS, seed)
    faults.check(outcome)  # raises at any loss, or anything counted twice
    tally, distinct = outcome.tally, len({span.span_id for span in outcome.spans})
    hangs = tally["hangs"] + tally["hangs, then stores"]
    backend = f"the backend failed {tally['fails']} times, hung {hangs} and throttled {tally['throttles']}"
    return [
        Row(f"Acknowledged through {KILLS} kills, all told once", tally["events"], "events", note=backend),
        Row("Delivered", distinct, "spans"),
        Row("Delivered again, unchanged and under the same id", len(outcome.spans) - distinct, "spans"),
    ]


if __name__ == "__main__":
    show(run(*map(int, sys.argv[1:])))
