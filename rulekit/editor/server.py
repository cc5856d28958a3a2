"""The language server. pygls brings each message here, and the rest of the package answers it."""

import asyncio
from collections.abc import Callable, Iterable
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from rulekit.editor.documents import Document
from rulekit.editor.hover import explain
from rulekit.editor.navigation import defined_at, outline
from rulekit.editor.problems import problems
from rulekit.editor.protocol import Dialect, markdown
from rulekit.editor.suggestions import suggest
from rulekit.editor.workspace import Workspace
from rulekit.errors import InputError
from rulekit.language.formatting import format_text

_PAUSE = 0.1  # seconds without a keystroke before a text is checked
_BOM = "\ufeff"


def serve(requests: BinaryIO, replies: BinaryIO) -> bool:
    """Answer until the client says to exit, or hangs up. Tells whether it shut down in order."""
    server = _Server()
    for method, handler in _HANDLERS.items():
        server.feature(method, _OPTIONS.get(method))(handler)
    server.start_io(requests, replies)
    return server.is_shut_down


class _Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, because pygls applies a partial edit as if a form feed ended a line.
        super().__init__("rulekit", version("rulekit-beliefs"), lsp.TextDocumentSyncKind.Full)
        self.documents = Workspace()
        self.is_shut_down = False
        self._checks: dict[str, asyncio.TimerHandle] = {}

    @cached_property
    def dialect(self) -> Dialect:
        return Dialect(self.workspace.position_encoding or "utf-16", self.client_capabilities)

    def cursor(self, uri: str, position: lsp.Position) -> tuple[Document, int]:
        return self.documents[uri], self.dialect.offset(self.documents[uri].text, position)

    def check_soon(self, uris: Iterable[str]) -> None:
        for uri in uris:
            if uri in self._checks:
                self._checks[uri].cancel()
            self._checks[uri] = asyncio.get_running_loop().call_later(_PAUSE, self._check, uri)

    def _check(self, uri: str) -> None:
        del self._checks[uri]
        found = [self.dialect.diagnostic(problem) for problem in problems(self.documents[uri])]
        edition = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, found, edition))


def _edited(
    server: _Server, params: lsp.DidOpenTextDocumentParams | lsp.DidChangeTextDocumentParams
) -> None:
    uri = params.text_document.uri
    text, name = server.workspace.get_text_document(uri).source, to_fs_path(uri)
    path = Path(name) if name and "\0" not in name else None
    server.check_soon(server.documents.put(uri, text, path))


def _closed(server: _Server, params: lsp.DidCloseTextDocumentParams) -> None:
    server.check_soon(server.documents.close(params.text_document.uri))


def _disk_changed(server: _Server, _: object) -> None:
    server.check_soon(server.documents.reread())


def _shut_down(server: _Server, _: None) -> None:
    server.is_shut_down = True


def _complete(server: _Server, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    document, offset = server.cursor(params.text_document.uri, params.position)
    return server.dialect.completions(*suggest(document, offset))


def _hover(server: _Server, params: lsp.HoverParams) -> lsp.Hover | None:
    document, offset = server.cursor(params.text_document.uri, params.position)
    if (word := document.word_at(offset)) and (text := explain(document, word)):
        return lsp.Hover(markdown(text), server.dialect.range(document.span(word.start, word.end)))
    return None


def _define(server: _Server, params: lsp.DefinitionParams) -> list[lsp.Location]:
    uri = params.text_document.uri
    document, offset = server.cursor(uri, params.position)
    word = document.word_at(offset)
    return [
        server.dialect.location(span, uri if span.file == document.name else None)
        for span in (defined_at(document, word) if word else ())
    ]


def _symbols(server: _Server, params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    return list(map(server.dialect.symbol, outline(server.documents[params.text_document.uri])))


def _fixes(server: _Server, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    uri = params.text_document.uri
    document, start = server.cursor(uri, params.range.start)
    _, end = server.cursor(uri, params.range.end)
    return [
        server.dialect.quick_fix(uri, problem, problem.fix)
        for problem in problems(document)
        if problem.fix and problem.touches(start, end)
    ]


def _format(server: _Server, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
    """Text that does not parse is left alone, since its diagnostics already say why."""
    document = server.documents[params.text_document.uri]
    span = document.span(document.text.startswith(_BOM), len(document.text))
    try:
        text = format_text(span.text)
    except InputError:
        return []
    if text == span.text:
        return []
    if "\r\n" in server.workspace.get_text_document(params.text_document.uri).source:
        text = text.replace("\n", "\r\n")
    return [lsp.TextEdit(server.dialect.range(span), text)]


_HANDLERS: dict[str, Callable[[_Server, Any], object]] = {
    lsp.TEXT_DOCUMENT_DID_OPEN: _edited,
    lsp.TEXT_DOCUMENT_DID_CHANGE: _edited,
    lsp.TEXT_DOCUMENT_DID_CLOSE: _closed,
    lsp.TEXT_DOCUMENT_DID_SAVE: _disk_changed,
    lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES: _disk_changed,
    lsp.SHUTDOWN: _shut_down,
    lsp.TEXT_DOCUMENT_COMPLETION: _complete,
    lsp.TEXT_DOCUMENT_HOVER: _hover,
    lsp.TEXT_DOCUMENT_DEFINITION: _define,
    lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL: _symbols,
    lsp.TEXT_DOCUMENT_CODE_ACTION: _fixes,
    lsp.TEXT_DOCUMENT_FORMATTING: _format,
}
_OPTIONS = {
    lsp.TEXT_DOCUMENT_COMPLETION: lsp.CompletionOptions(trigger_characters=["("]),
    lsp.TEXT_DOCUMENT_CODE_ACTION: lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]),
}
