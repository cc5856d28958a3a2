"""Rules in other formats. docs/export.md says what each can hold."""

from rulekit.exchange.export.formats import export
from rulekit.exchange.export.result import Export, Omission

__all__ = ["Export", "Omission", "export"]
