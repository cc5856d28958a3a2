"""ALFWorld's household tasks, played in the real TextWorld engine."""
