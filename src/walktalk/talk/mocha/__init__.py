"""MOCHA as the product uses it. `training/mocha/` makes the weights."""
