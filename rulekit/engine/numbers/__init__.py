"""What the searches need for numbers: thresholds, and laws for how a number moves."""
