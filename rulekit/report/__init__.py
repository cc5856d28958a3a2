"""What people read: the story of a rule, and summaries of many."""
