"""The default walker: both attention flows over features, with no per-entity weights."""
