"""One HTML file from a page's data and the package's styles and scripts."""

import json
from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

_STYLES = ("base", "parts", "controls", "tables", "timeline", "rule", "provenance", "stepper")
_SCRIPTS = (
    *("dom", "data", "parts"),
    *("summary", "curve", "timeline", "rules", "overview"),
    *("provenance", "rule", "episodes", "step", "definitions", "about"),
    "router",
)
# No markup can begin in what is left, so the parser never sees an end tag or a comment.
_ESCAPES = str.maketrans({c: f"\\u{ord(c):04x}" for c in "<>&\u2028\u2029"})


def document(title: str, data: dict[str, Any]) -> str:
    """Its policy allows just its own style and script, no request, and no HTML made from text."""
    style = "\n".join(_asset(f"{name}.css") for name in _STYLES)
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; "
        "trusted-types 'none'"
    )
    embedded = json.dumps(data, ensure_ascii=False, separators=(",", ":")).translate(_ESCAPES)
    return Template(_asset("page.html")).substitute(
        title=escape(title), policy=policy, style=style, script=script, data=embedded
    )


def _asset(name: str) -> str:
    return files("rulekit.report.page").joinpath("assets", name).read_text("utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
