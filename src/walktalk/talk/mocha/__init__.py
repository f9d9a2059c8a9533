"""MOCHA as the product uses it."""

from walktalk.talk.mocha.talker import Mocha

__all__ = ["Mocha"]
