"""Acting in a world that is large, and seen one part at a time."""
