"""The papers' models to the letter, their baselines, `reproduce` and `judge`. Models here are loaded by name."""
