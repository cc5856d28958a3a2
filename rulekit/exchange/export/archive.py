"""A ledger read as it lies. Opening it as `Beliefs` would bring an older format up to date."""

from contextlib import closing

from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.ledger import FileLedger
from rulekit.errors import InputError
from rulekit.files import StrPath


class _Archive(FileLedger):
    def _migrate(self, create: bool) -> None:
        self._version(create)


def read_ledger(path: StrPath) -> Knowledge:
    knowledge = Knowledge()
    with closing(_Archive(path, create=False)) as ledger:
        for event in ledger.read(0):
            try:
                knowledge.apply(event)
            except (InputError, LookupError, TypeError, AttributeError) as error:
                raise InputError(f"{path}: record {knowledge.events} is damaged") from error
    return knowledge
