"""Which shape of sentence a relation's name calls for."""

import re
from collections.abc import Sequence
from dataclasses import replace

from walktalk.talk.english import lexicon as lex
from walktalk.talk.english.inflect import (
    add_s,
    gerund_base,
    indefinite,
    is_participle,
    is_plural,
    past_base,
    plural_verb,
    simple_past,
    singular,
)
from walktalk.talk.english.shapes import Credit, Field, Noun, Shape, Verb, head_index, inflected
from walktalk.talk.english.spelling import split_relation
from walktalk.talk.english.values import counted, dated, flag, measured, truth
from walktalk.talk.english.word_classes import as_object, is_adjective, is_adverb, is_noun, is_verb

_IMPLIED = {
    **dict.fromkeys(("affiliated", "associated"), "with"),
    **dict.fromkeys(("connected", "linked", "related"), "to"),
    **dict.fromkeys(("based", "headquartered", "located", "situated"), "in"),
    **dict.fromkeys(("nicknamed", "titled"), ""),
}


def shape_of(relation: str, tails: Sequence[str]) -> Shape:
    """The tails matter where they are dates, counts or truth values: "founded" 1999 is not "founded" Acme."""
    words, note, label = split_relation(relation)
    quoted = Verb("has", tail=f'{{tail}} listed under "{label}"')
    if re.search(r"[^\W\d_\u0000-\u036f\u1e00-\u1eff]", label) and not re.search("[A-Za-z]{3}", label):
        return Field(label)
    foreign = not lex.FOREIGN.isdisjoint(words) and words[-1] not in lex.PREPOSITIONS
    if not words or foreign or not "".join(words).isascii() or re.match(r".?\d", words[0]):
        return quoted
    if words in (["is", "a"], ["is", "an"], ["isa"], ["a"]) or re.search(r"(rdf:|rdf-syntax-ns#)type>?$", relation):
        return Verb("is", several="are each", tail="{a tail}")
    if words in (["has", "a"], ["has", "an"]):
        return Verb("has", tail="{a tail}")
    if (true := truth(words, tails)) is not None:
        return flag(words, true) or Verb("has", tail=f'"{label}" listed as {{tail}}')
    valued = _noted(dated(words, tails), note) or measured(words, note, tails) or _noted(counted(words, tails), note)
    return valued or _for_numbers(_clause(words, note), words, tails) or _guess(words) or quoted


def flag_shape(relation: str, true: bool) -> Shape | None:
    """The sentence for a relation that is known to be a flag, if its name allows one: "is not discontinued"."""
    words, note, _ = split_relation(relation)
    words = words[:-1] if words[1:] and words[-1] in ("flag", "yn") else words
    return flag(words, true) if words and not note and words[-1] not in lex.PREPOSITIONS else None


def _for_numbers(shape: Shape | None, words: list[str], tails: Sequence[str]) -> Shape | None:
    """Sales "are" 3.5, and do not "include" it. "Discontinued" 0 may be a flag, so it is no verb with an object."""
    if not all(re.fullmatch(r"[-+]?[$£€¥]?\d[\d.,]*%?", tail) for tail in tails):
        return shape
    if isinstance(shape, Noun):
        return replace(shape, amount=len(tails) == 1 and not shape.inverse)
    scores = past_base(words[-1]) in lex.ACHIEVEMENTS | lex.MEASURES | {"lose", "draw"}
    may_be_flag = len(words) == 1 and is_participle(words[0]) and not scores and set(tails) <= {"0", "1"}
    return None if may_be_flag else shape


def _noted(shape: Shape | None, note: str) -> Shape | None:
    """Goals (2020) are not all of a player's goals, so what stood in parentheses is kept."""
    if isinstance(shape, Verb):
        return replace(shape, tail=shape.tail + note)
    return replace(shape, note=note) if isinstance(shape, Noun) else shape


def _guess(words: list[str]) -> Shape | None:
    """By the form alone, for words that no list has: "grazes in", "catalyst for", "cause of death"."""
    *phrase, link = words
    if len(phrase) == 2 and phrase[1] == "of" and phrase[0] in ("cause", "type", "kind"):
        return Noun(words, article="the")
    if not phrase or link not in lex.PREPOSITIONS - {"of", "by", "near", "under", "since"}:
        return None
    if is_plural(phrase[0]) and singular(phrase[0]) not in lex.ROLES | lex.THINGS:
        verb = len(phrase) == 1 or phrase[1:] in (["over"], ["back"], ["out"], ["up"])
        return Verb(" ".join(words), several=" ".join([singular(words[0]), *words[1:]])) if verb else None
    if words == ["home", "to"]:
        return Verb("is home to")
    if link == "for" and is_noun(phrase) and not re.search(r"(ory|ary|ing|ed|s)$", phrase[-1]):
        return _role(["is"], phrase, link)
    return None


def _clause(words: list[str], note: str) -> Shape | None:
    helper = ""
    if words[:2] in (["has", "been"], ["have", "been"]):
        words = ["was", *words[2:]]
    if words[0] in (*lex.BE, "had", "has", "have") or words[0] in lex.MODALS or words[:2] == ["does", "not"]:
        helper, *words = words
        helper = {"are": "is", "were": "was", "have": "has"}.get(helper, helper)
    adverbs = []
    while len(words) > 1 and is_adverb(words[0]):
        verb_follows = past_base(words[1]) or is_verb(words[1:]) or helper in lex.MODALS | {"does"}
        if not verb_follows and (words[-1] not in lex.PREPOSITIONS or words[0] in ("best", "first", "last")):
            break
        adverbs.append(words[0])
        words = words[1:]
    if not words:
        return Verb(helper)
    if helper == "had":
        return _verb([helper, *adverbs], words) if not past_base(words[0]) else None
    if helper in lex.MODALS or helper == "does":
        return _verb([helper, *adverbs, words[0]], words[1:])
    first, rest = words[0], words[1:]
    linked = bool(lex.PREPOSITIONS.intersection(rest[:2] + rest[-1:]))
    if helper == "has":
        if is_participle(first) and (not rest or rest[0] in lex.PREPOSITIONS or past_base(first) in lex.ACHIEVEMENTS):
            return _verb(["has", *adverbs, first], rest)
        if words[-1] in lex.PREPOSITIONS and rest:
            return _verb(["has"], words)
        return _noun([*adverbs, *words], note)
    if past_base(first) and (shape := _past(helper, adverbs, words)):
        return shape
    if not helper and is_verb(words) and "not" not in adverbs:
        return _verb([*adverbs, first], rest)
    if not helper and not rest and first in ("containing", "featuring", "including", "involving", "starring", "using"):
        return Verb(add_s(gerund_base(first) or first))
    be = [helper or "is", *adverbs]
    if words[-1] in lex.PREPOSITIONS and rest:
        return _complement(be, words, note, stated=bool(helper))
    if first in lex.PREPOSITIONS or (linked and rest[0] != "of" and is_adjective(first)):
        return _verb(be, words)
    at = head_index(words)
    if at < len(words) - 2 and (helper or first in ("member", "part", "participant", "resident", "subclass")):
        if singular(words[at]) not in lex.ROLES or not is_noun(words):
            return None
        return _role(be, words[: at + 1], words[at + 1], _tail_noun(words[at + 2 :]))
    if helper:
        return None
    if len(words) == 1 and first in lex.NEVER_NOUNS | {"like"}:
        return Verb(add_s(first))
    if rest and is_participle(words[-1]) and words[-1] not in lex.IRREGULAR and words[-1] != "shot":
        if (base := past_base(words[-1])) in lex.ACHIEVEMENTS and is_noun(words[:-1]):
            return _verb([add_s(base) if base in lex.STATES - {"hold"} else simple_past(words[-1])], words[:-1])
        return None
    return _noun([*adverbs, *words], note)


def _past(helper: str, adverbs: list[str], words: list[str]) -> Shape | None:
    """written by, born in, acted in, won award."""
    size = 3 if len(words) > 2 and words[1] in ("and", "or") and past_base(words[2]) else 1
    verbs, rest, base = words[:size], words[size:], past_base(words[0]) or ""
    state = base in lex.STATES and words[0] != "named"
    state = state or (base in ("compose", "make") and rest[-1:] in (["of"], ["from"]))
    be = helper or ("is" if state and not {"formerly", "once", "previously"}.intersection(adverbs) else "was")
    if rest[:1] == ["by"] and is_participle(words[0]):
        active = [simple_past(verb) for verb in verbs]
        if be == "is":
            active = [add_s(base)] if base in lex.VERBS and verbs == [words[0].rpartition("-")[2]] else []
        reverse = " ".join([*adverbs, *active]) if active and "not" not in adverbs else ""
        return Verb(" ".join([be, *adverbs, *verbs, "by"]), active=reverse)
    if rest == ["together"]:
        rest = ["together", "with"]
    if lex.PREPOSITIONS.intersection(rest[:1] + rest[-1:]) or (helper and not rest):
        if rest[:1] == ["of"] and words[0] in lex.IRREGULAR:
            return None
        transitive = bool(rest) and rest[0] not in lex.PREPOSITIONS | lex.PARTICLES
        acts = base in lex.INTRANSITIVE and simple_past(words[0]) == words[0] and words[:2] != ["served", "with"]
        acts = acts or not is_participle(words[0])
        if helper or not (acts or transitive or words[0] == "led"):
            return _verb([be, *adverbs, *verbs], rest)
        return None if "not" in adverbs else _verb([*adverbs, *verbs], rest)
    if helper or "not" in adverbs or words[0] in lex.IRREGULAR or simple_past(words[0]) != words[0]:
        return None
    if not rest and words[0] in _IMPLIED:
        return Verb(" ".join(["is", *adverbs, *verbs, _IMPLIED[words[0]]]).strip())
    if not rest and words[0] in ("assigned", "called", "named", "tagged"):  # either end may be the one who acts
        return None
    if not rest or base in lex.ACHIEVEMENTS or not is_participle(words[0]):
        return _verb([*adverbs, *verbs], rest)
    return None


def _complement(be: list[str], words: list[str], note: str, stated: bool) -> Shape | None:
    """What ends in a preposition and starts with no verb: member of, music by, compatible with, sequel to."""
    article = words[0] if words[0] in lex.ARTICLES else ""
    *phrase, link = words[bool(article) :]
    if not phrase:
        return None
    if phrase[0] == "same":
        return Verb(" ".join([*(["has"] if phrase[1:] and not stated else be), "the", *phrase, link]))
    if phrase in (["friend"], ["friends"]) and link == "with":
        return Verb(" ".join([*be, "friends with"]))
    noun = article or singular(phrase[-1]) in lex.ROLES
    if phrase[0] in lex.PREPOSITIONS | {"out"} or link == "than" or (not noun and is_adjective(phrase[-1], link)):
        return Verb(" ".join([*be, *words]))
    if link == "by" and not stated and is_noun(phrase[:1]):
        made = phrase[1:] if len(phrase) > 1 and is_participle(phrase[-1]) else []
        thing = phrase[:1] if made else phrase
        verb = [["is", "are"], ["was", "were"]][bool(made)][is_plural(thing[-1])]
        return Credit(" ".join(thing), " ".join([verb, *made, "by"]))
    if is_participle(phrase[-1]) and phrase[-1] not in lex.IRREGULAR:
        return Verb(" ".join([*be, *words])) if stated else None
    if link == "of" and is_noun(phrase) and be == ["is"]:
        return Noun(phrase, note, inverse=True, article=article)
    if not noun and len(phrase) == 1 and link != "of" and gerund_base(phrase[0]) in lex.INTRANSITIVE:
        return Verb(" ".join([*be, *words]))
    if not noun and not stated and len(phrase) == 1 and phrase[0] in lex.VERBS - (lex.RATHER_NOUNS - lex.INTRANSITIVE):
        return Verb(" ".join([*be[1:], add_s(phrase[0]), link]))
    if is_noun(phrase) and (noun or link == "of" or re.search(r"\w{3}(er|or|ist)$", phrase[-1])):
        return _role(be, words[:-1], link)
    return Verb(" ".join([*be, *words])) if stated else None


def _role(be: list[str], phrase: list[str], link: str, noun: tuple[str, ...] = ()) -> Verb:
    """is a treatment for, are treatments for."""
    one = inflected(phrase, False)
    one = f"the {one}" if phrase[0] in lex.SINGLING else indefinite(one)
    several = inflected(phrase[phrase[0] in ("a", "an") :], True)
    if phrase == ["part"]:
        one = several = "part"
    return Verb(" ".join([*be, one, link]), noun, several=" ".join([plural_verb(be[0]), *be[1:], several, link]))


def _verb(verb: list[str], rest: list[str]) -> Shape | None:
    """Join a verb to what follows it: a preposition, an object and a preposition, or a noun for the tail."""
    if lex.CLAUSE_WORDS.intersection(rest):
        return None
    if not rest or rest[-1] in lex.PREPOSITIONS:
        size = next((at for at, word in enumerate(rest) if word in lex.PREPOSITIONS), 0)
        thing = as_object(rest[:size]) if rest[-1:] != ["than"] else " ".join(rest[:size])
        if rest[size:] == ["of"] and rest[0] not in lex.ARTICLES:
            thing = re.sub(r"^an? ", "the ", thing)
        return Verb(" ".join(filter(None, [*verb, thing, *rest[size:]])))
    infinitive = rest[-2:-1] == ["to"] and rest[-1] in lex.VERBS - lex.RATHER_NOUNS
    if infinitive or rest[-1] in lex.PARTICLES or (verb[-1] == "be" and past_base(rest[-1])):
        return Verb(" ".join([*verb, *rest]))
    links = [at for at, word in enumerate(rest) if word in lex.PREPOSITIONS and (word != "of" or not at)]
    size = links[-1] + 1 if links else 0
    return Verb(" ".join([*verb, *rest[:size]]), _tail_noun(rest[size:]))


def _tail_noun(words: list[str]) -> tuple[str, ...]:
    noun = tuple(word for word in words if word not in lex.ARTICLES)
    return () if len(noun) == 1 and singular(noun[0]) in lex.GENERIC else noun


def _noun(words: list[str], note: str) -> Shape | None:
    words = words[1:] if words[0] in lex.ARTICLES and words[1:] else words
    main = words[head_index(words)]
    if not is_noun(words) or words[-1] in lex.PREPOSITIONS:
        return None
    if main != words[-1] and main in lex.ROLES | {"capital"} and (main not in lex.PEOPLE or words[-1] in lex.THINGS):
        return None  # "author of book" may name either end
    if singular(main) in lex.LABELS and main == words[-1]:
        return Verb("has", noun=tuple(words))
    if len(words) == 1 and (main in lex.ADJECTIVES - {"subject"} or (past_base(main) and main not in lex.IRREGULAR)):
        return None
    return Noun(words, note)
