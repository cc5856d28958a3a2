"""A stand-in for an editor."""

import asyncio
import sys
from collections import defaultdict

from lsprotocol.converters import get_converter
from lsprotocol.types import METHOD_TO_TYPES
from pygls.lsp.client import LanguageClient

PATIENCE = 120  # seconds, after which a server that says nothing has hung
CONVERTER = get_converter()


def typed(method, params):
    """Parameters as JSON has them, in the class that the client wants."""
    kind = METHOD_TO_TYPES[method][2]
    return kind and CONVERTER.structure(params, kind)


class Editor:
    """pygls's client and a real server process, behind calls that wait for their answers."""

    def __init__(self, runner, capabilities):
        self._runner, self._client = runner, LanguageClient("tests", "1")
        self._published = defaultdict(asyncio.Queue)
        self._versions = defaultdict(int)

        @self._client.feature("textDocument/publishDiagnostics")
        def _(params):
            self._published[params.uri].put_nowait(params.diagnostics)

        self._wait(self._client.start_io(sys.executable, "-m", "rulekit", "lsp", "--stdio"))
        self.offers = self.ask("initialize", capabilities=capabilities).capabilities
        self.tell("initialized")

    def ask(self, method, **params):
        async def asking():
            return await self._client.protocol.send_request_async(method, typed(method, params))

        return self._wait(asking())

    def ask_at(self, method, uri, line, character):
        position = {"line": line, "character": character}
        return self.ask(f"textDocument/{method}", textDocument={"uri": uri}, position=position)

    def tell(self, method, **params):
        async def telling():
            self._client.protocol.notify(method, typed(method, params))

        self._wait(telling())

    def write(self, uri, text):
        """Open a document or change its text, and return its diagnostics."""
        self._versions[uri] += 1
        document = {"uri": uri, "version": self._versions[uri]}
        if self._versions[uri] == 1:
            opened = {**document, "languageId": "rulekit", "text": text}
            self.tell("textDocument/didOpen", textDocument=opened)
        else:
            changes = [{"text": text}]
            self.tell("textDocument/didChange", textDocument=document, contentChanges=changes)
        return self.diagnostics(uri)

    def diagnostics(self, uri):
        """The next that the server publishes."""
        return self._wait(self._published[uri].get())

    def quit(self):
        self.ask("shutdown")
        self.tell("exit")
        self._wait(self._client.stop())

    def _wait(self, work):
        return self._runner.run(asyncio.wait_for(work, PATIENCE))
