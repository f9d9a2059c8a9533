"""Training the default walker. `walk/attnio/inference.py` runs the weights that this makes."""
