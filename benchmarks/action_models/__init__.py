"""rulekit beside OffLAM, SAM and NOLAM, on their traces and by their metrics."""
