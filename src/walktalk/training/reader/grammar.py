"""Questions and phrases in a relation's own words, from the sentences that the plain talker would say of it."""

import re
from functools import cache

from walktalk.talk.english import lexicon
from walktalk.talk.english.grammar import shape_of
from walktalk.talk.english.inflect import past_base, plural_verb
from walktalk.text.words import readable

ASKED = "WH"  # stands for "who", "what" or "which city"
_OF = re.compile(rf"the (.+) of X (?:is|are|includes?) {ASKED}")
_OF_ASKED = re.compile(rf"X (?:is|are) (?:the|an?|among the|in the) (.+) of {ASKED}")
_ROLE = re.compile(rf"{ASKED} (?:is|are) (?:the|an?) (.+) of X")
_SUBJECT = re.compile(rf"X (\S+) (.*){ASKED}")


@cache
def literal_questions(relation: str, tail: str, backwards: bool) -> list[str]:
    """
    >>> literal_questions("reports_to", "Ann", False)[:2], literal_questions("reports_to", "Ann", True)[0]
    (['WH does X report to', 'X reports to WH'], 'WH reports to X')
    """
    found = []
    for sentence in _sentences(relation, tail, backwards):
        if ASKED not in sentence:  # a flag: "X is vegan"
            found += [re.sub(r"^X (is|was|can) ", r"\1 X ", sentence)]
        elif match := _OF.fullmatch(sentence) or _ROLE.fullmatch(sentence):
            noun = match[1]
            found += [f"{ASKED} is the {noun} of X", f"{ASKED} is X's {noun}", f"X {noun}", f"{noun} of X"]
            found += [f"which {noun} does X have", f"X's {noun}", f"give me the {noun} for X"]
        elif match := _OF_ASKED.fullmatch(sentence):
            found += [f"whose {match[1]} is X", f"{ASKED} has X as {match[1]}", f"{ASKED} is X the {match[1]} of"]
            found += [f"{ASKED} has the {match[1]} X"]
        elif match := _SUBJECT.fullmatch(sentence):
            found += [f"{ASKED} {_inverted(match[1])} {match[2]}".strip(), sentence]
        elif sentence.startswith(ASKED):
            found.append(sentence)
    return list(dict.fromkeys(found)) or [f"{readable(relation)} X" if backwards else f"X {readable(relation)}"]


@cache
def literal_phrases(relation: str, tail: str, backwards: bool) -> list[str]:
    """What is asked for, as a noun phrase or as a clause that follows one: "X's maker", "that made X"."""
    found = []
    for sentence in _sentences(relation, tail, backwards):
        if match := _OF.fullmatch(sentence) or _ROLE.fullmatch(sentence):
            found += [f"X's {match[1]}", f"the {match[1]} of X"]
        elif match := _OF_ASKED.fullmatch(sentence):
            found += [f"whose {match[1]} is X", f"with the {match[1]} X"]
        elif match := _SUBJECT.fullmatch(sentence):
            found.append(f"that X {match[1]} {match[2]}".strip())
        elif sentence.startswith(ASKED):
            found += [sentence.replace(ASKED, "that"), re.sub(f"{ASKED} (is|was) |{ASKED} ", _reduced, sentence)]
    return list(dict.fromkeys(found))


def _reduced(subject: re.Match[str]) -> str:
    return "" if subject[1] else "which "


def _sentences(relation: str, tail: str, backwards: bool) -> list[str]:
    shape = shape_of(relation, [tail])
    head, end = (ASKED, "X") if backwards else ("X", ASKED)
    templates = [shape.template(way, False, False).replace("{a tail}", "{tail}") for way in (False, True)]
    filled = [t.replace("The ", "the ").replace("{head}", head).replace("{tail}", end) for t in templates]
    return [sentence for sentence in filled if '"' not in sentence]


def _inverted(verb: str) -> str:
    if verb in lexicon.BE | lexicon.MODALS:
        return f"{verb} X"
    return f"did X {base}" if (base := past_base(verb)) else f"does X {plural_verb(verb)}"
