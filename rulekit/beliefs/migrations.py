"""The ledger's schema, as the steps that build it. Add a step; never edit one.

A ledger's `user_version` is the number of steps that it has had.
"""

from collections.abc import Callable
from sqlite3 import Connection

from rulekit.beliefs.chain import START, link

Migration = tuple[str | Callable[[Connection], None], ...]

# One table of events, and views of it for people who want to ask questions in SQL.
_EVENTS: Migration = (
    "CREATE TABLE events (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, body TEXT NOT NULL)",
    """CREATE TRIGGER no_update BEFORE UPDATE ON events
       BEGIN SELECT RAISE(ABORT, 'a ledger is append-only'); END""",
    """CREATE TRIGGER no_delete BEFORE DELETE ON events
       BEGIN SELECT RAISE(ABORT, 'a ledger is append-only'); END""",
    # REPLACE deletes a row without running the trigger above.
    """CREATE TRIGGER no_replace BEFORE INSERT ON events WHEN NEW.id IN (SELECT id FROM events)
       BEGIN SELECT RAISE(ABORT, 'a ledger is append-only'); END""",
    """CREATE VIEW transitions AS SELECT id,
           row_number() OVER (ORDER BY id) - 1 AS position,
           json_extract(body, '$.transition') AS line
       FROM events WHERE kind = 'observed'""",
    """CREATE VIEW decisions AS SELECT id,
           json_extract(body, '$.episode') AS episode,
           json_extract(body, '$.step') AS step,
           json_extract(body, '$.purpose') AS purpose,
           json_extract(body, '$.action') AS action,
           json_extract(body, '$.rules') AS rules
       FROM events WHERE kind = 'decided'""",
    """CREATE VIEW versions AS SELECT id,
           json_extract(body, '$.rule') AS rule,
           json_extract(body, '$.reason') AS reason
       FROM events WHERE kind IN ('proposed', 'narrowed')""",
    """CREATE VIEW verdicts AS SELECT id,
           json_extract(body, '$.name') AS name,
           json_extract(body, '$.version') AS version,
           json_extract(body, '$.position') AS position,
           json_extract(body, '$.finding') AS finding,
           json_extract(body, '$.independent') AS independent
       FROM events WHERE kind = 'judged'""",
    """CREATE VIEW status_changes AS SELECT id,
           json_extract(body, '$.name') AS name,
           json_extract(body, '$.position') AS position,
           json_extract(body, '$.status') AS status,
           json_extract(body, '$.reason') AS reason,
           json_extract(body, '$.evidence') AS evidence
       FROM events WHERE kind = 'moved'""",
)

# The kinds `adopted`, `acted` and `ended`, and `memories` in a decision, are new in this format.
_RUNS: Migration = (
    """CREATE VIEW steps AS SELECT id,
           json_extract(body, '$.episode') AS episode,
           json_extract(body, '$.step') AS step,
           json_extract(body, '$.choices') AS choices,
           json_extract(body, '$.probed') AS probed
       FROM events WHERE kind = 'acted'""",
    """CREATE VIEW endings AS SELECT id,
           json_extract(body, '$.episode') AS episode,
           json_extract(body, '$.success') AS success,
           json_extract(body, '$.steps') AS steps
       FROM events WHERE kind = 'ended'""",
)

# Rule text may hold policies, arithmetic, aggregates, `known` and kinds of failure, and a state may
# say which listings are complete. An older reader would pass over the last without a word.
_DEFINITIONS: Migration = (
    """CREATE VIEW definitions AS SELECT id, json_extract(body, '$.text') AS text
       FROM events WHERE kind = 'defined'""",
)

# The gate may be statistical, rule text may hold chances and numeric effects, and the kinds
# `opened`, `asked`, `answered` and `spent` are new.
_CHANCES: Migration = (
    """CREATE VIEW tests AS SELECT id,
           json_extract(body, '$.name') AS name,
           json_extract(body, '$.portion') AS portion
       FROM events WHERE kind = 'opened'""",
    """CREATE VIEW requests AS SELECT asked.id,
           json_extract(asked.body, '$.episode') AS episode,
           json_extract(asked.body, '$.step') AS step,
           json_extract(asked.body, '$.action') AS action,
           json_extract(asked.body, '$.purpose') AS purpose,
           json_extract(asked.body, '$.rules') AS rules,
           json_extract(asked.body, '$.of') AS asked_of,
           json_extract(answered.body, '$.granted') AS granted,
           json_extract(answered.body, '$.fault') AS fault
       FROM events AS asked LEFT JOIN events AS answered ON answered.kind = 'answered'
           AND json_extract(answered.body, '$.request') = json_extract(asked.body, '$.request')
       WHERE asked.kind = 'asked'""",
    """CREATE VIEW spending AS SELECT id,
           json_extract(body, '$.episode') AS episode,
           json_extract(body, '$.step') AS step,
           json_extract(body, '$.action') AS action,
           json_extract(body, '$.purpose') AS purpose,
           json_extract(body, '$.rules') AS rules,
           json_extract(body, '$.cost') AS cost,
           json_extract(body, '$.irreversible') AS irreversible
       FROM events WHERE kind = 'spent'""",
)


def _hash_records(database: Connection) -> None:
    query = """SELECT id, CAST(kind AS BLOB), CAST(body AS BLOB) FROM events
               WHERE id > ? ORDER BY id LIMIT 256"""
    head, last = START, 0
    while rows := database.execute(query, (last,)).fetchall():
        for last, kind, body in rows:
            head = link(head, kind, body)
            database.execute("UPDATE events SET hash = ? WHERE id = ?", (head, last))
    database.execute("INSERT INTO head VALUES (?, ?)", (last, head))


# Each record has a hash, and what the records add up to may be cached in checkpoints.
_CHAIN: Migration = (
    "ALTER TABLE events ADD COLUMN hash BLOB",
    # One row, so that records cannot go missing from the end unnoticed.
    "CREATE TABLE head (records INTEGER NOT NULL, hash BLOB NOT NULL)",
    "DROP TRIGGER IF EXISTS no_update",
    _hash_records,
    """CREATE TRIGGER no_update BEFORE UPDATE ON events
       BEGIN SELECT RAISE(ABORT, 'a ledger is append-only'); END""",
    # An older release may still have the file open, and would append without one.
    """CREATE TRIGGER hashed BEFORE INSERT ON events WHEN NEW.hash IS NULL
       BEGIN SELECT RAISE(ABORT, 'a ledger is append-only, and each record has a hash'); END""",
    "CREATE TABLE checkpoints (key TEXT, event INTEGER, body BLOB, PRIMARY KEY (key, event))",
)

# A person's edits and the rehearings that follow them are new, and checkpoints have a new layout.
_EDITS: Migration = (
    """CREATE VIEW edits AS SELECT id, kind,
           json_extract(body, '$.author') AS author,
           json_extract(body, '$.reason') AS reason,
           json_extract(body, '$.time') AS time,
           coalesce(json_extract(body, '$.names'), json_extract(body, '$.positions'),
                    json_array(json_extract(body, '$.name'))) AS subjects
       FROM events WHERE kind IN ('added', 'withdrawn', 'struck', 'reinstated')""",
    "DELETE FROM checkpoints",
)

MIGRATIONS: list[Migration] = [_EVENTS, _RUNS, _DEFINITIONS, _CHANCES, _CHAIN, _EDITS]

CHAINED = 5
"""The first format with hashes and checkpoints."""
