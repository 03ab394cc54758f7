"""Brings a store to this release's format.

The files in `schema/` are named `NNN_topic.sql`; all of one number make up that version. A released file
never changes: a change of format is a file with the next number.
"""

import re
import secrets
from collections.abc import Mapping
from pathlib import Path

from spanloom.errors import UserError
from spanloom.store.database import Transaction

SCRIPTS = sorted((Path(__file__).parent / "schema").glob("*.sql"))
VERSION = int(SCRIPTS[-1].name[:3])


def stored_version(tx: Transaction) -> int:
    return int(tx.query("SELECT value FROM settings WHERE name = 'version'")[0][0])


def refuse_newer(version: int, location: str) -> None:
    if version > VERSION:
        raise UserError(
            f"{location} has format version {version}, and this release reads up to {VERSION}. "
            "It was left untouched. Upgrade Spanloom, or point service.storage somewhere else."
        )


def upgrade(tx: Transaction, version: int, dialect: Mapping[str, str]) -> None:
    """Apply what comes after `version`; 0 is an empty database. `dialect` fills each `{word}` in a script."""
    for script in SCRIPTS:
        if int(script.name[:3]) > version:
            text = re.sub(r"--.*", "", script.read_text(encoding="utf-8")).format_map(dialect)
            text = re.sub(r"\bTEXT\b", dialect.get("text", "TEXT"), text)
            for statement in filter(str.strip, text.split(";")):
                tx.execute(statement)
    tx.insert("settings", "name, value", [("fingerprint_key", secrets.token_hex(16))], "DO NOTHING")
    tx.insert(
        "settings", "name, value", [("version", str(VERSION))], "(name) DO UPDATE SET value = excluded.value"
    )


def fingerprint_key(tx: Transaction) -> bytes:
    return bytes.fromhex(tx.query("SELECT value FROM settings WHERE name = 'fingerprint_key'")[0][0])
