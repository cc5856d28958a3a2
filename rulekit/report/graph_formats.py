"""The provenance graph as GraphML, DOT or Mermaid. Each writer gives a line at a time."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from xml.sax.saxutils import escape

from rulekit.language.words import printable
from rulekit.report.graph import VERDICT, Attributes, Node

# Mermaid's defaults for `maxEdges` and `maxTextSize`. A diagram cannot raise them.
MERMAID_EDGES, MERMAID_CHARACTERS = 500, 50_000

_WIDEST = 60  # characters in a line of a label
_NODE_KEYS = {
    **dict.fromkeys(("kind", "label", "name", "status", "text", "episode", "action"), "string"),
    **dict.fromkeys(("purpose", "rule", "finding"), "string"),
    **dict.fromkeys(("version", "step", "position"), "long"),
    **dict.fromkeys(("independent", "counts", "struck"), "boolean"),
}
_EDGE_KEYS = {"kind": "string", "version": "long"}
_FILLS = {
    "committed": "#b7e4c7",
    "candidate": "#cfe8ff",
    "demoted": "#ffe8a3",
    "retired": "#d9d9d9",
    "unknown": "#ffffff",
    "decision": "#e9ddff",
    "transition": "#ffffff",
    "struck": "#d9d9d9",
    "independent": "#b7e4c7",
    "dependent": "#ffe8a3",
    "aside": "#eeeeee",
    "counterexample": "#ffc2c2",
}
_DOT_SHAPES = {"rule": "box", "decision": "hexagon", "transition": "box", VERDICT: "ellipse"}
_MERMAID_SHAPES = {
    "rule": "[[{}]]",
    "decision": "{{{{{}}}}}",
    "transition": "[{}]",
    VERDICT: "([{}])",
}
_MERMAID_SYNTAX = re.compile(r"[^\w ,.()=-]|(?<![^\W_])_|_(?![^\W_])|(?<=direction) ")


def graphml(nodes: Iterable[Node]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for owner, keys in (("node", _NODE_KEYS), ("edge", _EDGE_KEYS)):
        for name, kind in keys.items():
            declared = f'for="{owner}" attr.name="{name}" attr.type="{kind}"'
            yield f'  <key id="{owner}_{name}" {declared}/>'
    yield '  <graph id="provenance" edgedefault="directed">'
    for node in nodes:
        data = _data("node", node.attributes | {"label": ", ".join(_label(node))})
        yield f'    <node id="{node.id}">{data}</node>'
        for source, attributes in node.edges:
            data = _data("edge", attributes)
            yield f'    <edge source="{source}" target="{node.id}">{data}</edge>'
    yield "  </graph>"
    yield "</graphml>"


def dot(nodes: Iterable[Node]) -> Iterator[str]:
    nodes = list(nodes)
    yield "digraph provenance {"
    yield f"  graph [rankdir={_direction(nodes)}, ranksep=0.3, labeljust=l, color=gray]"
    yield "  graph [fontname=Helvetica]"
    yield "  node [style=filled, fontname=Helvetica, fontsize=11]"
    for number, (episode, members) in enumerate(_by_episode(nodes).items()):
        if episode is None:
            yield "  subgraph rules { rank=source"
        else:
            yield f"  subgraph cluster_{number} {{ label={_dot_text([f'episode {episode}'])}"
        for node in members:
            kind, look = str(node.attributes["kind"]), _look(node)
            drawn = f'shape={_DOT_SHAPES[kind]}, fillcolor="{_FILLS[look]}"'
            drawn += ", penwidth=2" * (kind == "rule")
            yield f'    {node.id} [label={_dot_text(_label(node))}, class="{kind} {look}", {drawn}]'
        yield "  }"
    for node in nodes:
        for source, attributes in node.edges:
            dashes = ', style=dashed, color="#999999", arrowhead=empty' * _is_verdict(attributes)
            yield f"  {source} -> {node.id} [class={attributes['kind']}{dashes}]"
    yield "}"


def mermaid(nodes: Iterable[Node]) -> Iterator[str]:
    """It writes all that it is given. `mermaid_part` says how much Mermaid will draw."""
    nodes = list(nodes)
    yield f"flowchart {_direction(nodes)}"
    for number, (episode, members) in enumerate(_by_episode(nodes).items()):
        if episode is not None:
            yield f"  subgraph e{number}[{_mermaid_text([f'episode {episode}'])}]"
        for node in members:
            shape = _MERMAID_SHAPES[str(node.attributes["kind"])]
            indent = "  " if episode is None else "    "
            yield f"{indent}{node.id}{shape.format(_mermaid_text(_label(node)))}:::{_look(node)}"
        if episode is not None:
            yield "  end"
    for node in nodes:
        for source, attributes in node.edges:
            yield f"  {source} {'-.->' if _is_verdict(attributes) else '-->'} {node.id}"
    for look in dict.fromkeys(map(_look, nodes)):
        yield f"  classDef {look} fill:{_FILLS[look]},stroke:#555,color:#000"


def mermaid_part(nodes: Sequence[Node], spare: int) -> Sequence[Node]:
    """The longest start of a graph that Mermaid will draw, with characters to `spare`.

    Each node keeps its edges, so what has no path in the part has none in the whole.
    """

    def is_too_much(length: int) -> bool:
        part = nodes[:length]
        if sum(len(node.edges) for node in part) > MERMAID_EDGES:
            return True
        text = "\n".join(mermaid(part))
        return len(text.encode("utf-16-le")) // 2 + spare > MERMAID_CHARACTERS

    lengths = range(1, min(len(nodes), MERMAID_CHARACTERS // 10) + 1)
    return nodes[: bisect_left(lengths, True, key=is_too_much)]


def _is_verdict(attributes: Attributes) -> bool:
    return attributes["kind"] == VERDICT


def _by_episode(nodes: Iterable[Node]) -> dict[object, list[Node]]:
    """The rules are under None."""
    groups: dict[object, list[Node]] = defaultdict(list)
    for node in nodes:
        groups[node.attributes.get("episode")].append(node)
    return groups


def _direction(nodes: Iterable[Node]) -> str:
    """A long chain of decisions runs down the page, and so does a long list of short episodes."""
    steps = [node.attributes for node in nodes if "episode" in node.attributes]
    chains = Counter(step["episode"] for step in steps if step["kind"] == "decision")
    is_deep = max(chains.values(), default=0) > len({step["episode"] for step in steps})
    return "TB" if is_deep else "LR"


def _look(node: Node) -> str:
    """Which of the fills it has."""
    match node.attributes:
        case {"kind": "rule", "status": status}:
            return str(status)
        case {"finding": "support", "counts": counts, "independent": independent}:
            return "aside" if not counts else "independent" if independent else "dependent"
        case {"struck": True}:
            return "struck"
    return str(node.attributes.get("finding", node.attributes["kind"]))


def _label(node: Node) -> list[str]:
    """Its lines. They say all that the fill does."""
    match attributes := node.attributes:
        case {"kind": "rule", "name": name, "status": status}:
            version = attributes.get("version", 1)
            return [str(name), f"{status}" + f", version {version}" * (version != 1)]
        case {"finding": "support", "counts": counts, "independent": independent}:
            kind = "independent" if independent else "dependent"
            return [f"{kind} support" + ", set aside" * (not counts), f"for {attributes['rule']}"]
        case {"finding": finding, "rule": rule}:
            return [str(finding), f"to {rule}"]
    what = attributes.get("purpose", "struck" if attributes.get("struck") else "")
    heading = f"step {attributes['step']}" + f": {what}" * bool(what)
    return [heading, *([str(attributes["action"])] if "action" in attributes else [])]


def _shortened(line: str) -> str:
    return printable(line if len(line) <= _WIDEST else line[: _WIDEST - 3] + "...")


def _data(owner: str, attributes: Attributes) -> str:
    return "".join(f'<data key="{owner}_{k}">{_xml_text(v)}</data>' for k, v in attributes.items())


def _xml_text(value: str | int | bool) -> str:
    """XML has no way to write most control characters, so they are spelt out."""
    if not isinstance(value, str):
        return str(value).lower()
    return escape(value if value.isprintable() else "\n".join(map(printable, value.split("\n"))))


def _dot_text(lines: Iterable[str]) -> str:
    """Graphviz reads escapes such as `\\N`, and entities such as `&lt;`, even between quotes."""
    plain = (re.sub(r'["\\]', r"\\\g<0>", _shortened(line)) for line in lines)
    return '"' + r"\n".join(plain).replace("&", "&amp;") + '"'


def _mermaid_text(lines: Iterable[str]) -> str:
    """Mermaid finds HTML, Markdown and directives in a label, so only plain characters stay."""
    coded = (_MERMAID_SYNTAX.sub(lambda c: f"#{ord(c[0])};", _shortened(line)) for line in lines)
    return '"' + "<br>".join(coded) + '"'
