"""What the analysis finds, in the types of the Language Server Protocol."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from lsprotocol import types as lsp

from rulekit.editor.navigation import Heading
from rulekit.editor.positions import Lines
from rulekit.editor.problems import Problem
from rulekit.editor.scanning import Role
from rulekit.editor.suggestions import Suggestion
from rulekit.language.diagnostics import Span
from rulekit.language.facts import format_call

_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}
_COMPLETIONS = {
    Role.KEYWORD: lsp.CompletionItemKind.Keyword,
    Role.MARK: lsp.CompletionItemKind.Keyword,
    Role.LABEL: lsp.CompletionItemKind.Reference,
    Role.TYPE: lsp.CompletionItemKind.Class,
    Role.ACTION: lsp.CompletionItemKind.Method,
    Role.FACT: lsp.CompletionItemKind.Function,
    Role.VARIABLE: lsp.CompletionItemKind.Variable,
    Role.CONSTANT: lsp.CompletionItemKind.EnumMember,
}
_SYMBOLS = {
    "import": lsp.SymbolKind.File,
    "type": lsp.SymbolKind.Class,
    "fluent": lsp.SymbolKind.Property,
    "derive": lsp.SymbolKind.Property,
    "action": lsp.SymbolKind.Method,
}

_BRACKET = re.compile(r"\w*\(")

_lines = lru_cache(maxsize=16)(Lines)


class Dialect:
    """How one client is spoken to: its encoding of columns, and whether it takes snippets."""

    def __init__(self, encoding: str, capabilities: lsp.ClientCapabilities) -> None:
        self._encoding = encoding
        completion = capabilities.text_document and capabilities.text_document.completion
        item = completion and completion.completion_item
        self._takes_snippets = bool(item and item.snippet_support)

    def offset(self, text: str, position: lsp.Position) -> int:
        return _lines(text, self._encoding).offset(position.line, position.character)

    def range(self, span: Span) -> lsp.Range:
        lines = _lines(span.source, self._encoding)
        return lsp.Range(*(lsp.Position(*lines.position(end)) for end in (span.start, span.end)))

    def location(self, span: Span, uri: str | None = None) -> lsp.Location:
        """Without the address of its document, the span must be in a file."""
        return lsp.Location(uri or Path(os.path.abspath(span.file)).as_uri(), self.range(span))

    def diagnostic(self, problem: Problem) -> lsp.Diagnostic:
        found = problem.diagnostic
        causes = [
            lsp.DiagnosticRelatedInformation(self.location(cause.span), cause.message)
            for cause in problem.causes
        ]
        return lsp.Diagnostic(
            self.range(found.span),
            f"{found.message}\nhint: {found.hint}",
            severity=_SEVERITIES[found.severity],
            code=found.code,
            source="rulekit",
            related_information=causes or None,
        )

    def quick_fix(self, uri: str, problem: Problem, fix: str) -> lsp.CodeAction:
        diagnostic = self.diagnostic(problem)
        return lsp.CodeAction(
            f"Change to {fix}",
            kind=lsp.CodeActionKind.QuickFix,
            diagnostics=[diagnostic],
            is_preferred=True,
            edit=lsp.WorkspaceEdit({uri: [lsp.TextEdit(diagnostic.range, fix)]}),
        )

    def completions(
        self, typed: Span, suggestions: Sequence[Suggestion]
    ) -> list[lsp.CompletionItem]:
        replaced = self.range(typed)
        has_brackets = _BRACKET.match(typed.source, typed.end)
        return [
            lsp.CompletionItem(
                each.text,
                kind=_COMPLETIONS[each.role],
                detail=each.detail or None,
                documentation=markdown(each.description) if each.description else None,
                sort_text=f"{rank:06}",
                insert_text_format=lsp.InsertTextFormat.Snippet if snippet else None,
                text_edit=lsp.TextEdit(replaced, snippet or each.text),
            )
            for rank, each in enumerate(suggestions)
            for snippet in [None if has_brackets else self._snippet(each)]
        ]

    def symbol(self, heading: Heading) -> lsp.DocumentSymbol:
        return lsp.DocumentSymbol(
            heading.name.text,
            _SYMBOLS.get(heading.keyword, lsp.SymbolKind.Function),
            self.range(heading.whole),
            self.range(heading.name),
            detail=heading.keyword,
        )

    def _snippet(self, suggestion: Suggestion) -> str | None:
        if not (self._takes_snippets and suggestion.parameters):
            return None
        stops = (f"${{{n}:{name}}}" for n, name in enumerate(suggestion.parameters, 1))
        return format_call(suggestion.text, stops)


def markdown(text: str) -> lsp.MarkupContent:
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, text)
