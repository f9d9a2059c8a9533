"""The model folder: one writer at a time, atomic saves, and migrations from earlier formats."""
