"""Sealed records, written straight into a store's history."""

from spanloom.history import writer
from spanloom_processors import ids
from spanloom_processors.events import Origin
from spanloom_processors.records import Alert

SECOND = 10**9
ORIGIN = Origin("claude-code", "acme/shop", "ada")


def unit(
    kind, session, key, start, *, name="Read", length=SECOND, turn=1, origin=ORIGIN, tenant="default", **facts
):
    scope = ids.scope(tenant, session)
    trace = ids.trace_id(scope, f"u:{turn}")
    span_id = ids.span_id(scope, key)
    return kind(
        session,
        key,
        origin,
        name,
        start,
        start + length,
        trace,
        span_id,
        trace[8:],
        f"u:{turn}",
        turn,
        **facts,
    )


def alert(call, rule="no_progress", level="critical", **facts):
    return Alert(
        call.session,
        rule,
        level,
        "it repeats",
        call.end,
        call.trace_id,
        call.span_id,
        1,
        call.origin,
        **facts,
    )


def batches(tx, records, tenant="default"):
    """As the engine would hand them over, with a head for each session."""
    grouped = {}
    for record in records:
        grouped.setdefault(record.session, []).append(record)
    heads = [(tenant, session) for session in grouped]
    tx.insert("session_heads", "tenant, session_id", heads, "DO NOTHING")
    sql = "SELECT session_no, a, b FROM wanted CROSS JOIN session_heads WHERE tenant = a AND session_id = b"
    return [(*head, grouped[head[2]]) for head in tx.query_each(sql, heads)]


def store(db, records, tenant="default"):
    db.write_now(lambda tx: writer.write(tx, batches(tx, records, tenant), 0))
