"""Coverage-guided fuzzing of everything that rulekit parses. Run it with `python -m fuzz`."""
