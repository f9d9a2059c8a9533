"""Suggestions: what the user has said that they want, the things that fit it, and the reasons. See docs/suggestions.md.

`steering` updates the `Preferences` with each message, `pool` finds the things that they allow, `ranking` orders those,
and `reply` words the best with their `reasons`.
"""
