"""What grows with a ledger, kept out of memory, and the checkpoints that reopen one quickly."""
