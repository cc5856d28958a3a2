"""Actors in which a language model chooses each action."""
