"""The search for rules about tool calls, whose arguments are facts."""
