"""The formats in which logs come, and how each becomes the lines of a native log."""
