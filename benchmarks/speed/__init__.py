"""How fast rulekit is, beside the plain programs that do the same job."""
