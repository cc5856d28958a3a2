"""One adapter for each environment, and the recipes that put an agent in one."""
