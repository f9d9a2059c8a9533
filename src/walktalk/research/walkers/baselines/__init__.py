"""The walkers that the AttnIO paper compares itself with."""
