"""Logs of tool calls: conversations with a model, and OpenTelemetry spans."""
