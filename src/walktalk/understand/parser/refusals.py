"""A wish must not ask for, or pass over, what its message refuses: "no horror", "but not by him"."""

from itertools import pairwise

from walktalk.link.mention import SURE
from walktalk.text.everyday import PERSONAL
from walktalk.understand.parser.form import Known
from walktalk.understand.parser.grammar import Grammar, K
from walktalk.understand.parser.search import Found

REFUSALS = {"no", "not", "nothing", "none", "without", "except"}
REACH = 3  # words, within which a refusal bears on a name


def is_contrary(found: Found, grammar: Grammar) -> bool:
    """Whether a wish has a condition that asks for what was refused."""
    if found.label.intent != "suggestion" or K.NOT in found.actions:
        return False
    return not _after(K.IS, found).isdisjoint(_refused(found, grammar))


def passed_over(found: Found, grammar: Grammar) -> tuple[int, ...]:
    """The refused entities, if a wish rules nothing out. They count as disliked."""
    if found.label.intent != "suggestion" or {K.DISLIKE, K.SEEN, K.ANY, K.NOT, K.IS_NOT} & {*found.actions}:
        return ()
    unused = [grammar.candidates[action].value for action in _refused(found, grammar) if action not in found.actions]
    return tuple(entity for value in unused if isinstance(value, Known) for entity in value.entities)


def _after(keyword: K, found: Found) -> set[int]:
    return {following for action, following in pairwise(found.actions) if action == keyword}


def _refused(found: Found, grammar: Grammar) -> list[int]:
    """The pointers at each name that closely follows a refusal. "Him" is the one other person in the talk."""
    message, candidates = grammar.scene.message, grammar.candidates
    places = [
        (action, one.span[0])
        for action, one in candidates.items()
        if one.span[1] and one.traits.get("confidence", 0) >= SURE
    ]
    liked = _after(K.LIKE, found)
    people = [action for action, one in candidates.items() if one.is_person and action not in liked]
    places += [(people[0], at) for at, word in enumerate(message.folded) if word in PERSONAL and len(people) == 1]
    return [
        action
        for action, place in places
        for at in range(max(place - REACH, 0), place)
        if message.folded[at] in REFUSALS and {*",.?!"}.isdisjoint(message.surface(at, place + 1))
    ]
