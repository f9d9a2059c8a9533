"""AttnIO as published (Jung, Son and Lyu, EMNLP 2020)."""
