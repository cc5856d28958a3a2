"""The search for conditions, which serves both narrowing and induction."""
