"""The logic programs that clingo runs."""
