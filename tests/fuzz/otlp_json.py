"""Fuzzes the OTLP/JSON decoder. Needs `pip install atheris`.

    python -m tests.fuzz.otlp_json CORPUS_FOLDER -max_total_time=600

Whatever the input, the decoder either raises DecodeError or gives protobuf that parses, and that survives
being written as JSON and read again.
"""

import json
import random
import sys
from contextlib import suppress
from pathlib import Path

import atheris
from google.protobuf.message import DecodeError

with atheris.instrument_imports(include=["spanloom"]):
    from spanloom.otlp.json_in import convert
    from spanloom.otlp.json_out import to_json
    from spanloom.otlp.signals import SIGNALS

from tests.otlp.generated import random_request

NUMBERS = [0, -1, 2**31, 2**32, 2**63, -(2**63) - 1, 2**64, 10**400, 0.5, 1e21, 1e308]
TEXTS = ["", "NaN", "-Infinity", "null", "1e3", "٣", "²", "\ud83d", "\\ud83d", "zz", "é", "x" * 5000]
ODD_VALUES = [None, True, [], {}, [None], [[]], *NUMBERS, *map(str, NUMBERS), *TEXTS]


def check(data):
    for name, signal in SIGNALS.items():
        try:
            body = convert(name, data).body
        except DecodeError:
            continue
        signal.request.FromString(body)
        text = to_json(name, body)
        again = convert(name, text)
        assert not again.warning
        assert to_json(name, again.body) == text


def places(node):
    keys = list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from places(node[key])


def mutate(data, max_size, seed):
    """Changing bytes mostly breaks the syntax, so half the time change a value instead."""
    rng = random.Random(seed)
    with suppress(ValueError, RecursionError):
        if rng.random() < 0.5 and (found := list(places(tree := json.loads(data)))):
            (node, key), (other, other_key) = rng.choice(found), rng.choice(found)
            nested = node[key]
            for _ in range(rng.randrange(40)):
                nested = {"kvlistValue": {"values": [{"key": "k", "value": nested}]}}
            node[key] = rng.choice([rng.choice(ODD_VALUES), rng.choice(ODD_VALUES), other[other_key], nested])
            return json.dumps(tree).encode()[:max_size]
    return atheris.Mutate(data, max_size)


if __name__ == "__main__":
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for name in SIGNALS:
        for seed in range(40):
            request = random_request(name, random.Random(seed), most=1)
            (corpus / f"{name}-{seed}").write_bytes(to_json(name, request.SerializeToString()))
    atheris.Setup([*sys.argv, "-max_len=16384"], check, custom_mutator=mutate)
    atheris.Fuzz()
