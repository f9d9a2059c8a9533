"""The talkers that the MOCHA paper compares itself with."""
