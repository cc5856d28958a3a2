"""Whether a tool's reply is an error, and of what kind."""

import json
import re
from collections.abc import Iterable
from typing import Any

from rulekit.exchange.calls.mapping import Mapping

_OPENING = re.compile(
    r"\W*(?:(?:tool |mcp )?(?:error|exception|failed|failure|fatal)\b(?! (?:rate|count|log)s?\b)"
    r"|(?-i:[\w.]*[a-z](?:Error|Exception))\b|traceback \(most recent call last\)"
    r"|an error occurred|tool_use_error>)",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"(?:\W*(?:(?:tool |mcp )?(?:error|exception|failed|failure|fatal)"
    r"|error (?:executing|calling) tool \S+?|an error occurred while running the tool\. "
    r"please try again\. error)\s*:)+",
    re.IGNORECASE,
)
_CHANNEL = {
    "timeout": re.compile(r"timed?[ _-]?out|deadline[ _]?exceeded", re.IGNORECASE),
    "rate limit": re.compile(
        r"rate[ _-]?limit|too[ _]?many[ _]?requests|(?:^|http|status|code|error)\W*429\b",
        re.IGNORECASE,
    ),
    "unobserved": re.compile(
        r"connection[ _]?(?:error|refused|reset|aborted)|service[ _]?unavailable|bad[ _]?gateway",
        re.IGNORECASE,
    ),
}
_PARTICULAR = re.compile(r"""(?<!\w)(['"`]).*?\1|[^\s,;]*[\d@/][^\s,;]*""")
_TAG = re.compile(r"</?\w*error>")
_MAX_KIND = 80


def error_in(content: Any, is_flagged: bool, mapping: Mapping) -> str | None:
    """The message of an error, or None if the call worked."""
    message = _message(content)
    if mapping.errors or mapping.not_errors:
        text = _as_text(content)
        if _finds(mapping.not_errors, text):
            return None
        is_flagged = is_flagged or _finds(mapping.errors, text)
    return (_wording(content) if is_flagged else None) if message is None else message


def kind_of_error(message: str) -> str:
    """The message without its particulars, so that errors of one cause are of one kind."""
    lines = _TAG.sub("", message).strip().splitlines() or [""]
    line = lines[-1] if lines[0].startswith("Traceback") else lines[0]
    for kind, pattern in _CHANNEL.items():
        if pattern.search(line):
            return kind
    label = _LABEL.match(line)
    line = line[label.end() :] if label else line
    if line.strip().isdecimal():
        return line.strip()
    clause = re.split(r"[,;]|\. ", _PARTICULAR.sub("_", line))[0]
    return " ".join(clause.lower().split()).strip(".:!")[:_MAX_KIND] or "error"


def _message(content: Any) -> str | None:
    if isinstance(content, str):
        return content if _OPENING.match(content) else None
    if not isinstance(content, dict):
        return None
    denies = any(content.get(key) is False for key in ("ok", "success"))
    affirms = any(content.get(key) for key in ("error", "errors", "isError", "is_error"))
    is_refusal = denies or affirms or str(content.get("status")).lower() == "error"
    claims_success = any(content.get(key) is True for key in ("ok", "success"))
    return _wording(content) if is_refusal and not claims_success else None


def _wording(content: Any) -> str:
    """The text of an error, wherever it is kept."""
    while isinstance(content, dict | list):
        keys = ("error", "errors", "message", "detail", "reason", "content", "text", "code")
        inner = content if isinstance(content, list) else map(content.get, keys)
        content = next((each for each in inner if each and each is not True), "")
    return "" if content is None else str(content)


def _as_text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return json.dumps(
        content, ensure_ascii=False, default=lambda n: int(n) if n == int(n) else float(n)
    )


def _finds(patterns: Iterable[str], text: str) -> bool:
    return any(re.search(pattern, text) for pattern in patterns)
