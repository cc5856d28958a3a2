"""What is believed and why: the ledger, the lifecycle of rules, and their provenance."""
