"""Which shape of sentence a relation's name calls for."""

import re
from collections.abc import Sequence

from walktalk.talk.english import lexicon as lex
from walktalk.talk.english.inflect import (
    add_s,
    gerund_base,
    indefinite,
    is_participle,
    is_plural,
    past_base,
    plural_verb,
    present_base,
    simple_past,
    singular,
)
from walktalk.talk.english.shapes import Credit, Noun, Shape, Verb, head_index, inflected
from walktalk.talk.english.spelling import split_relation

_BE = ("is", "are", "was", "were")
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_IMPLIED = {
    **dict.fromkeys(("affiliated", "associated"), "with"),
    **dict.fromkeys(("connected", "linked", "related"), "to"),
    **dict.fromkeys(("based", "headquartered", "located", "situated"), "in"),
    **dict.fromkeys(("nicknamed", "titled"), ""),
}
_YEAR = r"\d{3,4}( BCE?)?|[A-Za-z]+ \d{4}|\d{4}-\d\d"
_DAY = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([T ].*)?|\d\d? [A-Za-z]+ \d{4}|[A-Za-z]+ \d\d?, \d{4}"


def shape_of(relation: str, tails: Sequence[str]) -> Shape:
    """The tails matter where they are dates, counts or truth values: "founded" 1999 is not "founded" Acme."""
    words, note, label = split_relation(relation)
    quoted = Verb("has", tail=f'{{tail}} listed under "{label}"')
    if not words or any(word in lex.FOREIGN or not word.isascii() for word in words) or re.match(r".?\d", words[0]):
        return quoted
    if words in (["is", "a"], ["is", "an"], ["isa"], ["a"]) or re.search(r"(rdf:|rdf-syntax-ns#)type>?$", relation):
        return Verb("is", several="are each", tail="{a tail}")
    if len(tails) == 1 and tails[0].lower() in _TRUTH and words[-1] not in lex.PREPOSITIONS:
        if tails[0].lower() in ("true", "false") or words[-1] not in lex.PEOPLE | lex.THINGS or words[0] == "is":
            return _flag(words, _TRUTH[tails[0].lower()]) or Verb("has", tail=f'"{label}" listed as {{tail}}')
    return _dated(words, tails) or _counted(words, tails) or _clause(words, note) or quoted


def pronoun(relation: str, tail: bool) -> str | None:
    """The relative pronoun for a relation's tail or head, if its name tells a person from a thing."""
    words = [word.lower() for word in split_relation(relation)[0] if word not in (*_BE, "has", *lex.ARTICLES)]
    if not words:
        return None
    if (verb := past_base(words[0])) in lex.PERSONAL_VERBS and (len(words) == 1 or words[1] in lex.PREPOSITIONS):
        if verb == "marry" or words[-1] == "with":
            return "who"
        if words[-1] == "by":
            return "who" if tail else None if verb == "educate" else "which"
        if verb in ("act", "bear", "die", "educate", "graduate") or len(words) == 1:
            return "which" if tail else "who"
    if words[-1] == "of":
        words, tail = words[:-1], not tail
    if not (tail and words) or "of" in words:
        return None
    return "who" if singular(words[-1]) in lex.PEOPLE else "which" if singular(words[-1]) in lex.THINGS else None


def _flag(words: list[str], true: bool) -> Shape | None:
    """vegan, is_active, has_pool, in_stock, can_fly, contains_nuts: the value shows as a "not" or as nothing."""
    first, *rest = words
    no = "" if true else " not"
    if first in _BE and rest:
        if singular(rest[-1]) in lex.ROLES | lex.THINGS or (
            re.search(r"\w{3}(er|or|ist)$|admin$", rest[-1]) and rest[0] not in lex.PREPOSITIONS
        ):
            return Verb(f"is{no} {indefinite(' '.join(rest))}", several=f"are{no} {inflected(rest, True)}", tail="")
        return Verb(f"{'was' if first[0] == 'w' else 'is'}{no} {' '.join(rest)}", tail="")
    if first in lex.MODALS and rest:
        return Verb(f"{first}{no} {' '.join(rest)}".replace("can not", "cannot"), tail="")
    if first == "has" and rest and past_base(rest[0]) and (len(rest) == 1 or rest[0] == "been"):
        return Verb(f"has{no} {' '.join(rest)}", tail="")
    if rest and (base := "have" if first == "has" else present_base(first)):
        return Verb(f"{first if true else 'does not ' + base} {_object(rest)}", tail="")
    if first in lex.PREPOSITIONS or _is_adjective(words[-1]) or (is_participle(first) and not rest):
        active = past_base(first) in lex.INTRANSITIVE and first != "retired"
        return Verb(f"{'has' if active else 'is'}{no} {' '.join(words)}", tail="")
    return None


def _dated(words: list[str], tails: Sequence[str]) -> Shape | None:
    """birthPlace, date of death, year built, founded."""
    words = ["birth", words[0][5:]] if words in (["birthplace"], ["birthdate"]) else words
    adverbs = [word for word in words if _is_adverb(word)]
    rest = [word for word in words if word not in ("date", "year", "place", "of", "has", *adverbs)]
    if len(rest) != 1 or words[-1] == "of" or not is_participle(verb := lex.EVENT_NOUNS.get(rest[0], rest[0])):
        return None
    if verb in lex.IRREGULAR or verb in ("estimated", "expected", "planned", "preferred", "scheduled"):
        return None
    if all(re.fullmatch(_DAY, tail) for tail in tails):
        link = "on"
    elif verb == "born" or "place" in words or "year" in words:
        link = "in"
    elif past_base(verb) in lex.DATED and all(re.fullmatch(_YEAR, tail) for tail in tails):
        link = "in"
    else:
        return Noun([*adverbs, rest[0], "date"]) if "date" in words and verb == rest[0] else None
    active = past_base(verb) in lex.INTRANSITIVE
    return Verb(" ".join([*([] if active else ["was"]), *adverbs, verb, link]))


def _counted(words: list[str], tails: Sequence[str]) -> Shape | None:
    """bedrooms, number of employees, units sold, rated."""
    if words in (["priced"], ["ranked"], ["rated"]) and all(re.fullmatch(r"[^a-z]{1,6}", tail) for tail in tails):
        return Verb(f"is {words[0]}")
    if len(tails) != 1 or not re.fullmatch(r"\d[\d,]*", tails[0]):
        return None
    verb, noun = "has", re.sub(r"^(has )?((number|no|num|#) (of )?)?", "", " ".join(words)).split()
    if len(noun) > 1 and past_base(noun[-1]) in lex.ACHIEVEMENTS:
        verb = simple_past(noun.pop())
    if not is_plural(noun[-1]) or not _is_noun(noun) or lex.PREPOSITIONS.intersection(noun) or _is_verb(noun):
        return None
    return Verb(verb, tail=f"{{tail}} {inflected(noun, tails[0] != '1')}")


def _clause(words: list[str], note: str) -> Shape | None:
    helper = ""
    if words[:2] in (["has", "been"], ["have", "been"]):
        words = ["was", *words[2:]]
    if words[0] in (*_BE, "has", "have") or words[0] in lex.MODALS or words[:2] == ["does", "not"]:
        helper, *words = words
        helper = {"are": "is", "were": "was", "have": "has"}.get(helper, helper)
    adverbs = []
    while len(words) > 1 and _is_adverb(words[0]):
        if not (
            helper not in ("", "has") or past_base(words[1]) or _is_verb(words[1:]) or words[-1] in lex.PREPOSITIONS
        ):
            break
        adverbs.append(words[0])
        words = words[1:]
    if not words:
        return Verb(helper)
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
    if not helper and _is_verb(words) and "not" not in adverbs:
        return _verb([*adverbs, first], rest)
    if not helper and not rest and first in ("containing", "featuring", "including", "involving", "starring", "using"):
        return Verb(add_s(gerund_base(first) or first))
    be = [helper or "is", *adverbs]
    if words[-1] in lex.PREPOSITIONS and rest:
        return _complement(be, words, note, stated=bool(helper))
    if first in lex.PREPOSITIONS or (linked and rest[0] != "of" and _is_adjective(first)):
        return _verb(be, words)
    at = head_index(words)
    if at < len(words) - 2 and (helper or first in ("member", "part", "participant", "resident", "subclass")):
        if singular(words[at]) not in lex.ROLES or not _is_noun(words):
            return None
        return _role(be, words[: at + 1], words[at + 1], _tail_noun(words[at + 2 :]))
    if helper:
        return None
    if len(words) == 1 and first in lex.NEVER_NOUNS | {"like"}:
        return Verb(add_s(first))
    if rest and is_participle(words[-1]) and words[-1] not in lex.IRREGULAR and words[-1] != "shot":
        if (base := past_base(words[-1])) in lex.ACHIEVEMENTS and _is_noun(words[:-1]):
            return _verb([add_s(base) if base in lex.STATES - {"hold"} else simple_past(words[-1])], words[:-1])
        return None
    return _noun([*adverbs, *words], note)


def _past(helper: str, adverbs: list[str], words: list[str]) -> Shape | None:
    """written by, born in, acted in, won award."""
    size = 3 if len(words) > 2 and words[1] in ("and", "or") and past_base(words[2]) else 1
    verbs, rest, base = words[:size], words[size:], past_base(words[0]) or ""
    state = base in lex.STATES and words[0] not in ("named", "served") or words[:2] == ["served", "by"]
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
        acts = (base in lex.INTRANSITIVE and words[:2] != ["served", "with"]) or not is_participle(words[0])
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
    if phrase == ["same"] or (phrase, link) in ((["friend"], "with"), (["friends"], "with")):
        return Verb(" ".join([*be, "the same" if phrase == ["same"] else "friends", link]))
    noun = article or singular(phrase[-1]) in lex.ROLES
    if phrase[0] in lex.PREPOSITIONS or link == "than" or (not noun and _is_adjective(phrase[-1], link)):
        return Verb(" ".join([*be, *words]))
    if link == "by" and not stated and _is_noun(phrase[:1]):
        made = phrase[1:] if len(phrase) > 1 and is_participle(phrase[-1]) else []
        thing = phrase[:1] if made else phrase
        verb = [["is", "are"], ["was", "were"]][bool(made)][is_plural(thing[-1])]
        return Credit(" ".join(thing), " ".join([verb, *made, "by"]))
    if is_participle(phrase[-1]) and phrase[-1] not in lex.IRREGULAR:
        return Verb(" ".join([*be, *words])) if stated else None
    if link == "of" and _is_noun(phrase) and be == ["is"]:
        return Noun(phrase, note, inverse=True, article=article)
    if not noun and len(phrase) == 1 and link != "of" and gerund_base(phrase[0]):
        return Verb(" ".join([*be, *words]))
    if not noun and not stated and len(phrase) == 1 and phrase[0] in lex.VERBS - (lex.RATHER_NOUNS - lex.INTRANSITIVE):
        return Verb(" ".join([*be[1:], add_s(phrase[0]), link]))
    if _is_noun(phrase) and (noun or link == "of" or re.search(r"\w{3}(er|or|ist)$", phrase[-1])):
        return _role(be, words[:-1], link)
    return Verb(" ".join([*be, *words])) if stated else None


def _role(be: list[str], phrase: list[str], link: str, noun: tuple[str, ...] = ()) -> Verb:
    """is a treatment for, are treatments for."""
    one = indefinite(inflected(phrase, False))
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
        return Verb(" ".join(filter(None, [*verb, _object(rest[:size]), *rest[size:]])))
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
    if not _is_noun(words) or words[-1] in lex.PREPOSITIONS:
        return None
    if main != words[-1] and main in lex.ROLES | {"capital"} and (main not in lex.PEOPLE or words[-1] in lex.THINGS):
        return None  # "author of book" may name either end
    if singular(main) in lex.LABELS and main == words[-1]:
        return Verb("has", noun=tuple(words))
    if len(words) == 1 and (main in lex.ADJECTIVES - {"subject"} or (past_base(main) and main not in lex.IRREGULAR)):
        return None
    return Noun(words, note)


def _object(words: list[str]) -> str:
    """border -> a border; nuts, access and "part" take no article."""
    bare = not words or is_plural(words[-1]) or words[-1] in lex.UNCOUNTED | lex.ADJECTIVES or _is_adverb(words[-1])
    bare = bare or words[-1] in lex.PARTICLES or words in (["part"], ["place"], ["rise"])
    return " ".join(words) if bare or past_base(words[0]) or words[0] == "be" else indefinite(" ".join(words))


def _is_verb(words: list[str]) -> bool:
    """Whether the words start with a verb in the third person, as "reports to" does and "reports" does not."""
    base, rest = present_base(words[0]), words[1:]
    if base is None or (rest[:1] == ["of"] and base not in lex.INTRANSITIVE - lex.RATHER_NOUNS):
        return False
    if rest[-1:] in (["count"], ["manager"], ["number"], ["total"]) or (len(rest) == 1 and past_base(rest[0])):
        return rest[0] in lex.PREPOSITIONS
    return base not in lex.RATHER_NOUNS or bool(lex.PREPOSITIONS.intersection(rest[:1] + rest[-1:]) - {"of", "by"})


def _is_noun(words: list[str]) -> bool:
    inner_verb = any(present_base(word) not in {None, *lex.RATHER_NOUNS} for word in words[1:-1])
    return not (inner_verb or lex.CLAUSE_WORDS.intersection(words) or words[0] in lex.PREPOSITIONS | {"not", "see"})


def _is_adjective(word: str, link: str = "") -> bool:
    if word in lex.ADJECTIVES and (word, link) not in (("subject", "of"), ("opposite", "of"), ("equivalent", "of")):
        return True
    likely = link not in ("", "by", "of") and re.search(r"\w{3}(ive|[^m]ent|ant|ic|al)$", word)
    return bool(likely or re.search(r"\w{3}(able|ible|ous|ful|less)$", word))


def _is_adverb(word: str) -> bool:
    return word in lex.ADVERBS or (word.endswith("ly") and not re.search(r"(^ally|amily|mbly|ply|friendly)$", word))
