"""A label must not ask for, or pass over, what its message refuses: "no horror", "not by him", "not after 2005"."""

from collections.abc import Collection
from itertools import pairwise

from walktalk.link.mention import SURE
from walktalk.text.everyday import PERSONAL
from walktalk.understand.literals import Literal
from walktalk.understand.parser.form import Known
from walktalk.understand.parser.grammar import KEYWORDS, Grammar, K
from walktalk.understand.parser.message import Message
from walktalk.understand.parser.search import Found

REFUSALS = {"no", "not", "nothing", "none", "without", "except"}
NEGATIONS = {"not", "t", "never", "without", "except", "dont", "doesnt", "isnt", "arent", "didnt", "hasnt", "havent"}
REACH = 3  # words, within which a refusal bears on a name
BOUND_REACH = 4  # and on a bound
_UP = {"after", "over", "above", "more", "later", "higher", "greater", "exceed", "exceeding", "beyond", "past"}
_DOWN = {"before", "under", "below", "less", "fewer", "earlier", "lower", "prior"}


def is_contrary(found: Found, grammar: Grammar) -> bool:
    """Whether a wish has a condition that asks for what was refused."""
    if found.label.intent != "suggestion" or K.NOT in found.actions:
        return False
    if keeps_a_refused_side(found, grammar) or _asks_for_a_refused_flag(found, grammar):
        return True
    return not _after(K.IS, found).isdisjoint(_refused(found, grammar))


def _asks_for_a_refused_flag(found: Found, grammar: Grammar) -> bool:
    """Whether a label has "discontinued is true" for "nothing discontinued"."""
    scene, actions = grammar.scene, found.actions
    items = {
        action - KEYWORDS - scene.first_type
        for action, comparison, value in zip(actions, actions[1:], actions[2:], strict=False)
        if action in grammar.fields
        and grammar.fields[action].kind == "truth"
        and comparison == K.IS
        and value != K.FALSE
    }
    return any(item in items and _is_refused(scene.message, at, REFUSALS, REACH) for at, item in scene.same_stems)


def keeps_a_refused_side(found: Found, grammar: Grammar) -> bool:
    """Whether a label has "above 2005" for "not after 2005", and nothing else that the refusal could stand for."""
    if {K.NOT, K.IS_NOT, K.FALSE, K.ZERO, K.DISLIKE, K.SEEN, K.ANY} & {*found.actions}:
        return False
    message = grammar.scene.message
    for comparisons, sides in (((K.ABOVE, K.AT_LEAST), _UP), ((K.BELOW, K.AT_MOST), _DOWN)):
        for action in {action for keyword in comparisons for action in _after(keyword, found)}:
            place = grammar.candidates[action].span[0] if action in grammar.candidates else 0
            side = _side_before(message, place, sides)
            if side is not None and _is_refused(message, side, REFUSALS | NEGATIONS, BOUND_REACH):
                return True
    return False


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
    return [action for action, place in places if _is_refused(message, place, REFUSALS, REACH)]


def _side_before(message: Message, amount: int, sides: set[str]) -> int | None:
    """The place of the word that makes an amount a bound: the "more" of "more than 30"."""
    return next((at for at in range(max(amount - 2, 0), amount) if message.folded[at] in sides), None)


def _is_refused(message: Message, place: int, refusals: set[str], reach: int) -> bool:
    """Whether a refusal stands shortly before a word, in the same clause."""
    return any(
        message.folded[at] in refusals
        and {*",.?!"}.isdisjoint(message.surface(at, place + 1))
        and {"and", "but"}.isdisjoint(message.folded[at:place])
        for at in range(max(place - reach, 0), place)
    )


def unapplied_bound(taken: Collection[int], grammar: Grammar) -> str:
    """The words of a bound, such as "under 30", whose amount is not among those `taken`."""
    message = grammar.scene.message
    for first, stop in (one.span for one in grammar.scene.candidates if isinstance(one.value, Literal)):
        if first not in taken and (side := _side_before(message, first, _UP | _DOWN)) is not None:
            return message.surface(side, stop)
    return ""
