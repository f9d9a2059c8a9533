"""`mocha-paper`: MOCHA as its paper describes it."""
