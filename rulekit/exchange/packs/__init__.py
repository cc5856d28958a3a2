"""Packs: what was learned in one place, in a file that can be taken to another."""

from rulekit.exchange.packs.importing import import_pack
from rulekit.exchange.packs.merging import merge_packs
from rulekit.exchange.packs.pack import FORMAT, Pack
from rulekit.exchange.packs.records import Record
from rulekit.exchange.packs.renaming import rename_pack

__all__ = ["FORMAT", "Pack", "Record", "import_pack", "merge_packs", "rename_pack"]
