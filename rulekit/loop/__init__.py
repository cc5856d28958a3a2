"""The agent: predict, act, compare, update. It knows no particular world."""
