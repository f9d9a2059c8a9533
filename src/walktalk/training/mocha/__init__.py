"""Training the default talker. `talk/mocha/decoder.py` runs the weights that this makes."""
