"""Asking once for each shape of sentence: readings that agree become templates."""
