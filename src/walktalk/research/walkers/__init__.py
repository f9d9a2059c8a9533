"""AttnIO as its paper has it, and the six walkers that the paper compares it with."""
