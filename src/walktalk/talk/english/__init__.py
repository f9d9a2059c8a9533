"""English sentences from paths, for any relation name."""

from walktalk.talk.english.wording import Triple, Wording

__all__ = ["Triple", "Wording"]
