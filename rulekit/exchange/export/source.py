"""Rules from a rules file, a ledger or a pack, told apart by content."""

import os
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from rulekit.beliefs.ledger import is_ledger
from rulekit.errors import InputError
from rulekit.exchange.export.blocks import Block, title
from rulekit.files import STDIN, StrPath, display_name, open_text
from rulekit.language.diagnostics import RuleError
from rulekit.language.loader import load_rules
from rulekit.language.program import Program
from rulekit.language.rules import Rule
from rulekit.language.words import count

if TYPE_CHECKING:
    from rulekit.exchange.packs import Record


@dataclass(frozen=True)
class Source:
    name: str
    program: Program
    records: Mapping[str, "Record"] = field(default_factory=dict)

    def credit(self, block: Block) -> str:
        """One line that names a block, with its evidence and its description."""
        evidence = self.evidence(block.name) if isinstance(block, Rule) else ""
        heading = f"{title(block)} ({evidence})" if evidence else title(block)
        return f"{heading}: {block.description}" if block.description else heading

    def evidence(self, rule: str) -> str:
        """What stands behind a rule, in words. A rules file has nothing to say."""
        if not (record := self.records.get(rule)):
            return ""
        if not record.supports:
            return "taken on trust"
        held = f"held {count(record.supports, 'time')} in {count(record.episodes, 'episode')}"
        against = count(record.counterexamples, "counterexample")
        against += " in all its versions" if record.version > 1 else ""
        return f"{held}, with {against}" if record.counterexamples else held


def read_source(source: StrPath | Program) -> Source:
    if isinstance(source, Program):
        return Source("rules", source)
    if source == STDIN or not os.path.isfile(source):  # it can be read only once
        return Source("rules", _piped_rules(source))
    name = Path(source).name.partition(".")[0] or "rules"
    if is_ledger(source):
        return _from_ledger(name, source)
    with open_text(source) as stream:
        start = stream.read(4096)
    if _is_json(start):
        from rulekit.exchange.packs import Pack

        pack = Pack.load(source)
        return Source(name, pack.program, pack.records)
    return Source(name, load_rules(source))


def _is_json(text: str) -> bool:
    return text.lstrip().startswith(("{", "["))


def _piped_rules(path: StrPath) -> Program:
    try:
        return load_rules(path)
    except RuleError as error:
        if _is_json(error.diagnostics[0].span.source):
            message = "only a rules file can be piped in; name a pack by its path"
            raise InputError(f"{display_name(path)}: {message}") from None
        raise


def _from_ledger(name: str, path: StrPath) -> Source:
    from rulekit.beliefs.events import Status
    from rulekit.beliefs.store import Store
    from rulekit.exchange.packs import Record

    with closing(Store(path, learn=False, gate=None, create=False, migrate=False)) as store:
        knowledge = store.knowledge
    program = knowledge.program(Status.COMMITTED)
    records = {r.name: Record.of(knowledge, knowledge.beliefs[r.name]) for r in program.rules}
    return Source(name, program, records)
