"""Whether a tool's reply is an error, and of what kind."""

import json
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from rulekit.exchange.calls.mapping import Mapping
from rulekit.exchange.calls.names import is_named_after, only_reads, snake_case
from rulekit.language.words import uncoloured

_OPENING = re.compile(
    r"[^\w#/]*+(?:(?:tool |mcp )?(?:error|exception|failed|failure|fatal)\b"
    r"(?! (?:rate|count|log|handling|test|mode|report)s?\b)"
    r"|(?-i:[\w.]*[a-z](?:Error|Exception))\b|traceback \(most recent call last\)"
    r"|an error occurred|tool_use_error>|(?:permission|access) denied)"
    r"(?![./-]\w)",  # as in a listing that starts with error.log
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"(?:\W*(?:(?:tool |mcp )?(?:error|exception|failed|failure|fatal)"
    r"|error (?:executing|calling) tool \S+?|an error occurred while running the tool\. "
    r"please try again\. error)\s*:)+",
    re.IGNORECASE,
)
_CHANNEL = {
    "timeout": re.compile(
        r"(?<!invalid )(?<!session )timed?[ _-]?out(?!\w* (?:must|should)\b)|deadline[ _]?exceeded",
        re.IGNORECASE,
    ),
    "rate limit": re.compile(
        r"rate[ _-]?limit|too[ _]?many[ _]?requests|(?:^|http|status|code|error)\W*429\b",
        re.IGNORECASE,
    ),
    "unobserved": re.compile(
        r"connection[ _]?(?:error|refused|reset|aborted)|service[ _]?unavailable|bad[ _]?gateway",
        re.IGNORECASE,
    ),
}
_PARTICULAR = re.compile(r"""(?<!\w)(['"`]).*?\1|[^\s,;\d@/]{0,200}+[\d@/][^\s,;]*""")
_TAG = re.compile(r"</?\w*error>")
_NAMED = re.compile(r"""(?<!\w)(['"`])\S*?\1|(?<!\S)\S*/\S*""")
_VETO = re.compile(r"Vetoed: [^\n]{1,200} was not run\b")
_MAX_KIND = 80
_MAX_LABEL = 200  # labels can be split in many ways, and a failing `fullmatch` tries them all
_MAX_DIGITS = 100
_ERROR_FIELDS = ("error", "errors", "is_error")
_WORDING_FIELDS = (
    *("error", "errors", "error_message", "message", "detail", "reason", "content", "text"),
    *("code", "error_code", "status_code"),
)
_FAILED = ("error", "failed", "failure")
_HTTP_ERRORS = {str(code) for code in range(400, 600)}


def error_in(tool: str, content: Any, is_flagged: bool, mapping: Mapping) -> str | None:
    """The message of an error, or None if the call worked."""
    message = None if _is_failed_thing(tool, content, mapping) else _message(content)
    if mapping.errors or mapping.not_errors:
        text = _as_text(content)
        if _finds(mapping.not_errors, text):
            return None
        is_flagged = is_flagged or _finds(mapping.errors, text)
    return (_wording(content) if is_flagged else None) if message is None else message


def tells_of_a_veto(text: str) -> bool:
    """Whether a guard refused the call. Taken for a failure, that would confirm its own rule."""
    return bool(_VETO.search(text))


def kind_of_error(message: str) -> str:
    """The message without its particulars, so that errors of one cause are of one kind."""
    plain = _TAG.sub("", uncoloured(message))
    lines = [line for line in plain.strip().splitlines() if line.strip()] or [""]
    line = lines[-1] if lines[0].startswith("Traceback") else lines[0]
    if len(line.rstrip()) <= _MAX_LABEL and _LABEL.fullmatch(line.rstrip()):
        line = " ".join(lines[:2])
    for kind, pattern in _CHANNEL.items():
        if pattern.search(_NAMED.sub("_", line)):
            return kind
    label = _LABEL.match(line)
    line = line[label.end() :] if label else line
    if line.strip().isdecimal():
        return line.strip()
    clause = re.split(r"[,;]|\. ", _PARTICULAR.sub("_", line))[0]
    return " ".join(clause.lower().split()).strip(".:!")[:_MAX_KIND] or "error"


def _message(content: Any) -> str | None:
    if isinstance(content, str):
        return content if _OPENING.match(uncoloured(content)) else None
    if not isinstance(content, dict):
        return None
    fields = _folded(content)
    verdicts = [fields[key] for key in ("ok", "success") if isinstance(fields.get(key), bool)]
    if verdicts:
        return None if any(verdicts) else _wording(content)
    statuses = {str(fields.get(key)).lower() for key in ("status", "status_code")}
    # Without a message, a status may be that of a job or a page which the tool tells of.
    is_explained = any(map(fields.get, ("message", "detail", "reason")))
    refusals = {*_FAILED, *_HTTP_ERRORS} if is_explained else {"error"}
    return _wording(content) if any(map(fields.get, _ERROR_FIELDS)) or statuses & refusals else None


def _is_failed_thing(tool: str, content: Any, mapping: Mapping) -> bool:
    """Whether a look-up worked, and found such a thing as a job that has failed."""
    if not (isinstance(content, dict) and only_reads(tool)):
        return False
    ids = filter(mapping.is_id, map(str, content))
    has_id = any(mapping.is_bare_id(id) or is_named_after(tool, id, anywhere=True) for id in ids)
    status = str(content.get("status")).lower()
    if status == "error":
        return has_id and not _wording(content)
    return status in _FAILED and (has_id or not content.get("error"))


def _folded(content: dict[Any, Any]) -> dict[str, Any]:
    return {snake_case(str(key)): value for key, value in content.items()}


def _wording(content: Any) -> str:
    """The text of an error, wherever it is kept."""
    while isinstance(content, dict | list):
        inner = content if isinstance(content, list) else map(_folded(content).get, _WORDING_FIELDS)
        content = next((each for each in inner if each and each is not True), "")
    return "" if content is None else str(content)


def _as_text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return json.dumps(content, ensure_ascii=False, default=_as_number)


def _as_number(number: Decimal) -> int | float:
    is_whole = number.adjusted() < _MAX_DIGITS and number == number.to_integral_value()
    return int(number) if is_whole else float(number)


def _finds(patterns: Iterable[str], text: str) -> bool:
    return any(re.search(pattern, text) for pattern in patterns)
