"""Writing logs of any format as one native log."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Unpack

from rulekit.exchange.formats.options import LogOptions
from rulekit.exchange.inheritance import Resolver
from rulekit.exchange.logs import Log, Logs
from rulekit.files import StrPath, is_written_in_place, replacing, require_distinct


@dataclass(slots=True)
class Tally:
    """What one file gave."""

    episodes: set[str] = field(default_factory=set)
    transitions: int = 0
    failures: int = 0


def import_logs(*logs: StrPath, output: StrPath, **options: Unpack[LogOptions]) -> Logs:
    """Write one line for each action, with nothing left to inherit. A failure writes nothing."""
    require_distinct(logs, [output])
    read = Logs(logs, options, outputs=[output])
    write_native(read, output)
    return read


def write_native(logs: Logs, output: StrPath) -> dict[Log, Tally]:
    tallies = {log: Tally() for log in logs.files}
    with replacing(output) as write:
        if is_written_in_place(output):
            check(logs)
        write(native_lines(logs, tallies))
    return tallies


def check(logs: Logs) -> int:
    """Find any problem before a line goes where it cannot be taken back. Returns how many."""
    return sum(1 for _ in map(Resolver(), logs))


def native_lines(logs: Logs, tallies: dict[Log, Tally] | None = None) -> Iterator[str]:
    resolve, encode = Resolver(), json.JSONEncoder(ensure_ascii=False).encode
    for log in logs.files:
        tally = tallies[log] if tallies else None
        for line in log:
            fields = resolve(line).to_json()
            if line.world:
                fields["world"] = line.world
            if line.imported:
                fields["imported"] = line.imported
            if tally:
                tally.episodes.add(str(line.episode))
                tally.transitions += 1
                tally.failures += line.ok is False
            text = encode(fields)
            yield f"{text if text.isprintable() else json.dumps(fields)}\n"
    logs.finish()
