"""What an English question's grammar says of its answer: how many hops, of what kind, in which direction."""

from walktalk.graph import Graph
from walktalk.graph.relations import is_backwards, undirected
from walktalk.graph.values import DATE, NUMBER
from walktalk.talk.english import lexicon
from walktalk.talk.english.inflect import is_participle, present_base
from walktalk.text.encoder import Floats
from walktalk.text.words import readable
from walktalk.understand.question import Question


def count_phrases(question: Question) -> int:
    """How many relations the grammar speaks of: two for "the capital of the country ..." and "Ann's manager's age"."""
    words = question.reading.utterance.folded
    runs = [at for at in question.asked if at - 1 not in question.asked]
    nested = [at for at in runs if words[at - 1 : at] == ["s"] or words[max(at - 1, 0) : at] == ["the"]]
    return min(len(runs), 1 + bool(nested) + (len(nested) > 1), 2)


def kind_agreement(question: Question, name: str, person: float) -> float:
    """From -1 to 1: whether an answer is the kind of thing that "who", "when", "where" or "how many" wants."""
    date, number = bool(DATE.fullmatch(name)), bool(NUMBER.fullmatch(name))
    match question.wants:
        case "time":
            return 1.0 if date else 0.0 if number else -1.0
        case "number":
            return 1.0 if number and not date else 0.0 if date or "many" in question.reading.utterance.folded else -1.0
        case "person":
            return -1.0 if date or number else person if person > 0 else person / 2
        case "place":
            return -1.0 if date or number else -person if person > 0 else -person / 2
    return 0.0


def word_order(question: Question, span: tuple[int, int] | None, relation: int, fit: Floats, graph: Graph) -> float:
    """Whether word order puts the named entity on this side of the relation: from -1 to 1.

    "Who does Ann report to?" walks `reports to` forwards, and "Who reports to Ann?" backwards.
    """
    words, name = question.reading.utterance.folded, readable(graph.relations[undirected(relation)]).split()
    passive = name[-1] == "by"
    verb = name[0] not in ("has", "in") and (is_participle(name[0]) or bool(present_base(name[0])))
    noun = not (passive or verb or name[-1] in lexicon.PREPOSITIONS)
    subjects = [*(span or ())][:1] or [
        at for at, word in enumerate(words) if word in ("he", "she", "it", "they", "him", "her", "them", "his", "its")
    ]
    if not len(fit) or not subjects:
        return 0.0
    cue = question.asked[int(fit.argmax())]
    before, after_cue = subjects[-1] < cue, words[cue + 1 : cue + 2]
    if noun:
        as_role = before and ("as" in words[subjects[-1] : cue] or words[-1] in ("of", "for", "to"))
        forward = not (as_role or "whose" in words or (not before and not {"has", "have"}.isdisjoint(words[:cue])))
    elif name[-1] == "of" and before and words[cue - 1] in ("s", "his", "her", "its", "their"):
        forward = False  # "Ann's mother" is whoever is `mother of` Ann
    else:
        forward = (before == (after_cue == ["by"])) if passive else (before != (after_cue == ["by"]))
    return (1.0 if forward != is_backwards(relation) else -1.0) * float(fit.max())
