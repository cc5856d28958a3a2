"""From a ledger to its page."""

import os
from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

from rulekit.beliefs.beliefs import Beliefs
from rulekit.beliefs.store import Store
from rulekit.errors import InputError
from rulekit.files import StrPath
from rulekit.report.page import TRANSITIONS
from rulekit.report.page.contents import contents
from rulekit.report.page.document import document
from rulekit.report.page.text import shown


class Page(NamedTuple):
    html: str
    coverage: dict[str, tuple[int, int]]
    """Of each kind of thing, how many the page has and how many the ledger has."""


def html_report(
    ledger: Beliefs | StrPath,
    *,
    transitions: int | None = TRANSITIONS,
    episodes: Iterable[str | int] = (),
    title: str | None = None,
) -> str:
    """One self-contained page on what a ledger believes, and why. The ledger is only read.

    The page holds every step of the named `episodes`, and as many other `transitions` as given: the
    most telling first. With None it leaves nothing out. The same ledger gives the same text.
    """
    return page_of(ledger, transitions=transitions, episodes=episodes, title=title).html


def page_of(
    ledger: Beliefs | StrPath,
    *,
    transitions: int | None = TRANSITIONS,
    episodes: Iterable[str | int] = (),
    title: str | None = None,
) -> Page:
    """Like `html_report`, with an account of what the page holds."""
    if not (transitions is None or (type(transitions) is int and transitions >= 0)):
        raise InputError("the number of transitions is a whole number, 0 or more")
    if isinstance(ledger, Beliefs):
        data = contents(ledger.store, room=transitions, episodes=episodes)
    else:
        with closing(Store(ledger, learn=False, gate=None, create=False, migrate=False)) as store:
            data = contents(store, room=transitions, episodes=episodes)
        title = title or os.path.basename(ledger)
    return Page(document(shown(title or "Beliefs"), data), data["coverage"])
