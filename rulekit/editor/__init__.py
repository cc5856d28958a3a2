"""Help for those who write rules: the language server, and completion for shells."""
