"""`spanloom validate`."""

import argparse

from spanloom.access import Access
from spanloom.config import loading
from spanloom.engine.chain import Chain
from spanloom.errors import UserError
from spanloom.exporters import delivery
from spanloom.receivers import serving
from spanloom.store.opening import check_postgres


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", metavar="FILE", required=True, help="the YAML config to check")


def run(args: argparse.Namespace) -> int:
    config = loading.load(args.config)
    try:
        Access(config)
        serving.check(config)
        delivery.check(config)
        Chain(config, b"")
        if config.service.storage.postgres:
            check_postgres(config.service.storage.postgres)
    except UserError as error:
        raise UserError(f"{args.config}: {error}") from None
    print(f"{args.config} is valid")
    for name, pipeline in config.service.pipelines.items():
        stages = (
            ", ".join(pipeline.receivers),
            *pipeline.processors,
            ", ".join(pipeline.exporters) or "no exporter",
        )
        print(f"  {name}: {' > '.join(stages)}")
    return 0
