"""Facts, states and rules: their typed forms, their text, and the checks on that text."""
