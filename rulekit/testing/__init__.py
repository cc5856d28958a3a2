"""Running the `test` blocks of rules files."""
