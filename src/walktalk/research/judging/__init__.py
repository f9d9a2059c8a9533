"""Side-by-side judging of paths: draw pairs, write a blinded sheet and its key, read verdicts back, and tally them."""
