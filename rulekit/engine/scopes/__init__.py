"""Action models from a log that shows only what works: each action's scope, and its effects."""
