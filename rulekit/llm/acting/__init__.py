"""Asking a model what to do next, and what it believes."""
