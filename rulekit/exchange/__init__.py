"""Logs in, rule sets out."""
