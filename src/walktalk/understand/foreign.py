"""Text in another language, whose pronouns and grammar say nothing to us. The graph's shape stands in for them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from walktalk.graph import Graph
from walktalk.graph.relations import is_forwards
from walktalk.link import Reading
from walktalk.text.everyday import EVERYDAY
from walktalk.understand.clauses import last_clause

_LAST_LATIN = "\u024f"
# As words are folded. German, Dutch, French, Spanish, Italian, Portuguese, Polish and Russian.
_NEGATIONS = frozenset(
    """nicht kein keine keinen keinem keiner nie niemals ohne ausser niet geen nooit zonder pas jamais sans sauf nunca
    sin excepto non senza tranne nao sem exceto bez не нет без кроме никогда""".split()  # noqa: SIM905
)
# Chinese and Japanese. 是不是, 有没有 and a last 没有 only make a question, and 不知道 makes a polite one.
_UNSPACED_NEGATION = re.compile(r"(?<!是)不是|(?<!在)不在|(?<!有)没有(?!$)|不住|不属于|除了|以外|ない")


def in_another_script(words: Sequence[str]) -> bool:
    """
    >>> in_another_script(["где", "ponyo", "снят"]), in_another_script(["wo", "liegt", "koln"])
    (True, False)
    """
    return 2 * sum(word[0] > _LAST_LATIN for word in words) > len(words)


def may_be_foreign(words: Sequence[str]) -> bool:
    """Hardly one of English's commonest words is among them. That holds for bare English keywords too."""
    return in_another_script(words) or (len(words) >= 2 and 4 * sum(word in EVERYDAY for word in words) <= len(words))


def is_negated(words: Sequence[str]) -> bool:
    """
    >>> is_negated(["wer", "wohnt", "nicht", "in"]), is_negated(list("谁不在")), is_negated(list("有没有门票"))
    (True, True, False)
    """
    return not _NEGATIONS.isdisjoint(words) or bool(_UNSPACED_NEGATION.search("".join(words)))


def without_stated(reading: Reading, graph: Graph) -> Reading:
    """Before the last clause, a name with no facts of its own is something said, and not something asked about."""
    begin = last_clause(reading, range(len(reading.utterance.words))).start
    kept = (mention for mention in reading.mentions if mention.first >= begin or has_facts(graph, mention.entity))
    return replace(reading, mentions=tuple(kept))


def has_facts(graph: Graph, entity: int) -> bool:
    """Whether an entity is the head of any fact, and so can be the subject of a follow-up."""
    return bool(is_forwards(graph.edge_relation[graph.offsets[entity] : graph.offsets[entity + 1]]).any())
