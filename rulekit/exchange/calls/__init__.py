"""Tool calls and their results as facts. The importers and the guard share this."""
