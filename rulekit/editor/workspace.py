"""The documents that an editor has open, kept in step with each other."""

import os
from pathlib import Path

from rulekit.editor.documents import Document, with_line_feeds


class Workspace:
    """Documents by address. Each change returns those that may now read differently."""

    def __init__(self) -> None:
        self._documents: dict[str, Document] = {}
        self._unsaved: dict[Path, str] = {}

    def __getitem__(self, uri: str) -> Document:
        """One that is not open is empty."""
        return self._documents.get(uri) or Document("")

    def put(self, uri: str, text: str, path: Path | None) -> list[str]:
        if path:
            self._unsaved[_resolved(path)] = with_line_feeds(text)
        stale = self.reread()
        self._documents[uri] = Document(text, path, self._unsaved)
        return list(dict.fromkeys([uri, *stale]))

    def close(self, uri: str) -> list[str]:
        if (closed := self._documents.pop(uri, None)) and closed.path:
            self._unsaved.pop(_resolved(closed.path), None)
        return [uri, *self.reread()]

    def reread(self) -> list[str]:
        """Forget what is known of each document that may import another."""
        stale = {uri: each for uri, each in self._documents.items() if "import" in each.text}
        for uri, each in stale.items():
            self._documents[uri] = Document(each.text, each.path, self._unsaved)
        return list(stale)


def _resolved(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `Path.resolve` raises on a loop of links
