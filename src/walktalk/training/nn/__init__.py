"""Layers and parts that several models share."""
