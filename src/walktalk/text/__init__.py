"""Text to words and vectors."""
