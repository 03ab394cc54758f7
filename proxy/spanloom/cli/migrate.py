"""`spanloom migrate`."""

import argparse
from contextlib import ExitStack, closing
from pathlib import Path

from tqdm import tqdm

from spanloom.cli import store_args
from spanloom.errors import UserError
from spanloom.store.opening import open_postgres
from spanloom.store.sqlite import Sqlite


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--to",
        required=True,
        metavar="URL",
        help="an empty PostgreSQL database; PGPASSWORD keeps its password off the command line",
    )
    store_args.add(parser, tenant=False)


def run(args: argparse.Namespace) -> int:
    if store_args.storage(args).postgres:
        raise UserError("that store is on PostgreSQL already. Name the SQLite store's folder with --store.")
    with store_args.opened(args) as found, ExitStack() as stack:
        assert isinstance(found, Sqlite)
        source = stack.enter_context(closing(_claimed(found.path)))
        target = stack.enter_context(closing(open_postgres(args.to, serving=True)))
        from spanloom.store.postgres.moving import move  # `open_postgres` has explained a missing driver

        with tqdm(unit=" rows", unit_scale=True, disable=None, leave=False) as bar:
            counts = move(source, target, bar.update)
    sessions, rows = counts["session_heads"], sum(counts.values())
    print(f"Copied {sessions:,} sessions, {rows:,} rows in all, to {target.location}.")
    print("Set service.storage.postgres to that URL, in place of `path`, and start the proxy.")
    print(f"{source.path.parent} is as it was; delete it once you are content.")
    return 0


def _claimed(path: Path) -> Sqlite:
    try:
        return Sqlite(path.parent, serving=True)
    except UserError as error:
        if isinstance(error.__context__, BlockingIOError):
            raise UserError(f"a proxy is serving from {path}. Stop it, then run this again.") from None
        raise
