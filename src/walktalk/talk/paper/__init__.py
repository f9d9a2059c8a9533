"""`mocha-paper`: MOCHA as its paper describes it."""

from walktalk.talk.paper.talker import PaperMocha

__all__ = ["PaperMocha"]
