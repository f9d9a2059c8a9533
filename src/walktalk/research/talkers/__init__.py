"""MOCHA as its paper has it, and the four talkers that the paper compares it with."""
