"""The `walktalk` command."""

from walktalk.cli.app import main

__all__ = ["main"]
