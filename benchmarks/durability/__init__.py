"""Whether a ledger loses anything to kills, a full disk or other writers."""
