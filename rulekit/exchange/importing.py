"""Writing logs of any format as one native log."""

import json
from collections.abc import Iterator
from typing import Unpack

from rulekit.exchange.formats.options import LogOptions
from rulekit.exchange.logs import Logs, read_logs
from rulekit.files import StrPath, replacing, require_distinct


def import_logs(*logs: StrPath, output: StrPath, **options: Unpack[LogOptions]) -> Logs:
    """Write one line for each action, with nothing left to inherit. A failure writes nothing."""
    require_distinct(logs, [output])
    with replacing(output) as write:
        read = read_logs(logs, options, outputs=[output])
        write("".join(native_lines(read)))
    return read


def native_lines(logs: Logs) -> Iterator[str]:
    for line, transition in zip(logs.lines(), logs.transitions(), strict=True):
        origin = {"world": line.world, "imported": line.imported}
        fields = transition.to_json() | {key: value for key, value in origin.items() if value}
        text = json.dumps(fields, ensure_ascii=False)
        yield f"{text if text.isprintable() else json.dumps(fields)}\n"
