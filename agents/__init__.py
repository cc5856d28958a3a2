"""Recipes, prompts and world vocabularies."""
