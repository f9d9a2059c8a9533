"""One set of metrics for every model."""
