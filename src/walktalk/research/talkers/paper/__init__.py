"""`mocha-paper`: MOCHA as its paper describes it."""

from walktalk.research.talkers.paper.talker import PaperMocha

__all__ = ["PaperMocha"]
