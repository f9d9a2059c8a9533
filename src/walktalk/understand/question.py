"""What the last message does: ask something specific, open a subject, or neither."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from walktalk.link import CLEAR, Mention, Reading
from walktalk.read.dialogue import Message
from walktalk.text.everyday import AGAIN, EVERYDAY, FUNCTION, IMPERSONAL, INTERJECTIONS, PERSONAL, PRONOUNS
from walktalk.understand.foreign import is_foreign, last_clause

KEYWORDS = 6  # the most words, names aside, that a bare search has

Wants = Literal["person", "time", "place", "number", "any"]

_WH = {"who", "whom", "whose", "what", "which", "when", "where", "why", "how", "whats", "whos"}
_COMMANDS = {"list", "name", "give", "show", "tell", "find"}
_FETCHING = re.compile(
    r"^(look up|work out|calculate|count|compare|get|fetch|pull up|remind me|let me know|identify)\b"
)
_AUXILIARIES = {"is", "are", "was", "were", "do", "does", "did", "has", "have", "can", "could", "would", "will", "any"}
_SUGGESTING = {"recommend", "recommendation", "recommendations", "suggest", "suggestion", "suggestions", "similar"}
_OPINION = {"think", "thoughts", "opinion", "favorite", "favourite", "enjoy", "prefer", "feel", "mood"}
# Words that carry the asking, and not what is asked.
_FRAMING = FUNCTION | _COMMANDS | _SUGGESTING | {
    "know", "knows", "remember", "recall", "happen", "wonder", "wondering", "curious", "want", "wanted", "wanna",
    "need", "idea", "info", "information", "details", "named", "called", "names", "thing", "things", "stuff", "good",
    "great", "nice", "cool", "awesome", "interesting", "hear", "heard", "let", "go", "goes", "get", "got",
}  # fmt: skip
_COURTESIES = {
    "thanks": {"thanks", "thank", "thx", "cheers", "appreciate"},
    "farewell": {"bye", "goodbye", "farewell", "goodnight"},
    "greeting": {"hi", "hello", "hey", "howdy", "greetings", "morning", "afternoon", "evening"},
}
_ABOUT_YOU = re.compile(
    r"\b((do|did|have|are|were) you|should i)\b"
)  # as against "could you", which only asks politely
_TELL_ABOUT = re.compile(r"\b((tell|give|show) (me|us)|you know|information|info) (\w+ ){0,2}(about|on)\b")
_WONDERING = re.compile(r"\b((you|to|t|dont) know|wonder|wondering|curious|idea)\b")
_OPENERS = INTERJECTIONS | {"and", "so", "but", "now", "also"}
_SEEKING = re.compile(
    r"\b(i|we) (\w+ ){0,2}(need|want|would like|d like|looking for|after)\b(?! to (see|watch|read)\b)"
)
_STATING = _AUXILIARIES | {"i", "we", "you", "my", "me", "he", "she", "it", "they", "this", "am", "had", "too"}
_ACCLAIM = {"best", "famous", "popular", "notable", "greatest"}  # a matter of taste, and so of suggestion
_CLOSING = re.compile(
    r"\b(that (s|is|was|ll be|will be) (all|it|everything|enough)|all (i|we) (need|want)|nothing (else|more)|got it)"
)
_CONSENT = {"yes", "yeah", "yep", "yup", "sure", "please"}
_WANTS: tuple[tuple[Wants, re.Pattern[str]], ...] = (
    ("time", re.compile(r"\b(when|(what|which) (year|date|day|month))\b")),
    ("number", re.compile(r"\bhow (?!do|does|did|is|are|was|were|can|could|about|come|s\b)\w+")),
    ("person", re.compile(r"\b(who|whom|whose|whos)\b")),
    ("place", re.compile(r"\bwhere\b")),
)


@dataclass(frozen=True)
class Question:
    reading: Reading  # of the message that holds `asked`
    named: tuple[Mention, ...]  # the sure mentions of the last message's asking sentence, or else of all of it
    hinted: tuple[Mention, ...]  # its common words that are names too, and may be meant as such: "flats"
    sentence: range  # the words of the asking sentence
    asked: tuple[int, ...]  # the positions of the words that say what is wanted
    specific: bool  # it has a right answer, as against a remark or a request for suggestions
    requests: bool  # it asks for something, specific or not
    wants: Wants
    again: bool  # for answers that were not given yet
    refers: bool  # to something earlier
    courtesy: str | None  # thanks, farewell or greeting, and no more than that
    strange_name: bool  # it names something that the graph lacks
    polar: bool  # it takes a yes or a no
    foreign: bool  # it is not in English, so only its question mark says what it does
    repeats: bool = False  # `reading` is of an earlier question, which this one asks again,
    subject: tuple[int, int] | None = None  # and there these words were its subject

    @property
    def words(self) -> list[str]:
        return [self.reading.utterance.folded[at] for at in self.asked]


def understand(history: Sequence[Message], read: Callable[[str], Reading]) -> Question:
    """The last message. "And Ponyo?" and "Any others?" repeat the user's question before it."""
    question = _read(read(history[-1].content))
    words = question.reading.utterance.folded
    elliptic = words[:1] == ["and"] or ("about" in words[:3] and not {*words[:3]}.isdisjoint(("what", "how")))
    if not question.asked and not question.courtesy and (elliptic or question.again):
        for message in reversed([message for message in history[-9:-1] if message.role == history[-1].role]):
            before = _read(read(message.content))
            if before.asked:
                same_subject = (
                    not question.named and PRONOUNS.isdisjoint(words) and question.wants in ("any", before.wants)
                )
                if before.specific and ((elliptic and question.named) or same_subject):
                    asked_again = replace(before, again=question.again, refers=True, strange_name=False)
                    subject = before.named[0].span if before.named else None
                    return (
                        replace(asked_again, named=question.named, hinted=(), repeats=True, subject=subject)
                        if question.named
                        else asked_again
                    )
                break
    return question


def _read(reading: Reading) -> Question:
    utterance = reading.utterance
    words, sure = utterance.folded, reading.sure
    # Beside a clear name, or a pronoun, a common word that happens to be a name still says what is wanted.
    names = [m for m in sure if m.confidence >= CLEAR] or (sure if {*words}.isdisjoint(PERSONAL) else [])
    inside = {at for mention in names for at in range(*mention.span)}
    free = [at for at in range(len(words)) if at not in inside]
    sentences: dict[int, list[int]] = {}
    for at in free:
        sentences.setdefault(utterance.sentence[at], []).append(at)
    asking = [places for places in sentences.values() if _asks(reading, places)]
    marked = [places for places in asking if utterance.asks(places[-1])] or asking
    marked = [p for p in marked if any(words[at] not in _FRAMING for at in p)] or marked
    places = ([p for p in marked if not _WH.isdisjoint(words[at] for at in p)] or marked or [free])[-1]
    said, everything = {words[at] for at in places}, {words[at] for at in free}

    introduces = {m.first - 1 for m in names if m.first > 1 and words[m.first - 2] == "the" and words[m.first] != "of"}
    asked = tuple(at for at in places if words[at] not in _FRAMING and at not in introduces)
    sentence = " ".join(words[at] for at in places)
    wants: Wants = next((kind for kind, pattern in _WANTS if pattern.search(sentence)), "any")
    opinion = bool(said & _OPINION and said & {"you", "your", "i"}) or bool(
        _ABOUT_YOU.search(sentence) and not said & _WH
    )
    vague = bool(said & _SUGGESTING) or (bool(said & _ACCLAIM) and wants == "any" and "known" not in said)
    vague = vague or opinion or bool(_TELL_ABOUT.search(sentence)) or "you like" in sentence
    listing = bool(names) and bool(said & {"list", "name", "all", "every"} or (said & _COMMANDS and "the" in said))
    pointed = bool(asked) or listing or (bool(said & _WH) and len({m.span for m in names}) > 1)
    pointed = pointed or wants in ("time", "place") or bool(said & _WH and said & {"in", "on", "before", "after"})
    courtesy = next((kind for kind, cues in _COURTESIES.items() if everything & cues), None)
    courtesy = courtesy or ("thanks" if _CLOSING.search(sentence) and not asking else None)
    only_consents = bool(everything & _CONSENT) and everything <= FUNCTION and "no" not in everything
    strange = [at for at in free if words[at] not in EVERYDAY and utterance.marked(at, at + 1)]
    here = [m for m in names if places and utterance.sentence[m.first] == utterance.sentence[places[0]]]
    own = [at for at in range(len(words)) if not places or utterance.sentence[at] == utterance.sentence[places[-1]]]
    foreign = is_foreign([words[at] for at in places])
    begin = last_clause(reading) if foreign else 0
    if len(clause := [at for at in own if at >= begin]) >= 3:
        own = clause
    searching = not asking and bool(names and asked) and _searches(reading, places, asked)
    opening = next((words[at] for at in own if words[at] not in _OPENERS), "")
    return Question(
        reading=reading,
        sentence=range(own[0], own[-1] + 1) if own else range(0),
        polar=opening in _AUXILIARIES - {"any"}
        and said.isdisjoint(_WH | _COMMANDS | {"any", "anyone", "anything", "there", "you"}),
        foreign=foreign,
        named=tuple(here or names),
        hinted=tuple(m for m in sure if m not in names and m.first in own),
        asked=asked,
        specific=bool(asking or searching) and pointed and not vague,
        requests=bool(asking) or searching or bool(everything & _SUGGESTING),
        wants=wants,
        again=bool(said & AGAIN),
        refers=bool(everything & (PRONOUNS | AGAIN | _SUGGESTING)) or (only_consents and not courtesy),
        courtesy=courtesy
        if not (asking and (asked or said & (PRONOUNS - {"there", "it"} | AGAIN | _SUGGESTING)))
        else None,
        strange_name=any(at in places for at in strange) and said.isdisjoint(PERSONAL | IMPERSONAL),
    )


def _searches(reading: Reading, places: list[int], asked: Sequence[int]) -> bool:
    """Whether words with no question in them still ask: "Ann Lee phone number", "I need Ann's phone number"."""
    utterance = reading.utterance
    words = [utterance.folded[at] for at in places]
    if _SEEKING.search(" ".join(words)):
        return True
    bare = len(words) <= KEYWORDS and utterance.sentence[-1] == 0 and "!" not in utterance.gap(len(utterance.words))
    several = len({mention.span for mention in reading.sure if mention.confidence >= CLEAR}) > 1
    telling = several or any(utterance.folded[at] not in EVERYDAY for at in asked)
    return (
        bare
        and telling
        and _STATING.isdisjoint(words)
        and words[0] not in INTERJECTIONS | {"that"}
        and not is_foreign(words)
    )


def _asks(reading: Reading, places: list[int]) -> bool:
    """Whether a sentence is a question or a command, with or without its question mark."""
    utterance = reading.utterance
    number = utterance.sentence[places[0]]
    words = [
        word if at in places else "<name>"
        for at, word in enumerate(utterance.folded)
        if utterance.sentence[at] == number
    ]
    opening = next((word for word in words if word not in _OPENERS), "")
    exclaims = words[:2] in (["what", "a"], ["what", "an"], ["have", "a"], ["will", "do"])
    embedded = not _WH.isdisjoint(words) and bool(_WONDERING.search(" ".join(words)))
    fronted = opening in ("in", "on", "at", "to", "by", "for", "from", "of") and not _WH.isdisjoint(words[:3])
    begins = opening in _WH | _COMMANDS | _AUXILIARIES
    begins = begins or bool(opening and _FETCHING.match(" ".join(words[words.index(opening) :])))
    return utterance.asks(places[-1]) or embedded or fronted or (begins and not exclaims)
