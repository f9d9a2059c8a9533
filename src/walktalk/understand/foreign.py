"""Text in another language, whose pronouns and grammar say nothing to us. The graph's shape stands in for them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from walktalk.graph import Graph
from walktalk.graph.relations import is_backwards
from walktalk.link import Reading
from walktalk.text.everyday import EVERYDAY

_PAUSE = re.compile(r"[,.;!?，。；！？]")


def is_foreign(words: Sequence[str]) -> bool:
    """Mostly in another script, or a whole sentence with hardly one of English's commonest words."""
    if 2 * sum(not word.isascii() for word in words) > len(words):
        return True
    return len(words) >= 4 and sum(word in EVERYDAY for word in words) < 0.15 * len(words)


def last_clause(reading: Reading) -> int:
    """Where it begins."""
    inside = {at for mention in reading.sure for at in range(mention.first + 1, mention.stop)}
    pauses = (at for at in range(1, len(reading.utterance.words)) if _PAUSE.search(reading.utterance.gap(at)))
    return max((at for at in pauses if at not in inside), default=0)


def without_stated(reading: Reading, graph: Graph) -> Reading:
    """Before the last clause, a name with no facts of its own is something said, and not something asked about."""
    begin = last_clause(reading)
    return replace(reading, mentions=tuple(m for m in reading.mentions if m.first >= begin or _owns(graph, m.entity)))


def subjects(attention: Mapping[int, float], graph: Graph, named: Sequence[int]) -> dict[int, float]:
    """The attention on what is `named`, or has facts of its own and so can be the subject of a follow-up."""
    kept = {entity: share for entity, share in attention.items() if entity in named or _owns(graph, entity)}
    return {entity: share / (sum(kept.values()) or 1) for entity, share in kept.items()} or dict(attention)


def _owns(graph: Graph, entity: int) -> bool:
    return not (is_backwards(graph.edge_relation[graph.offsets[entity] : graph.offsets[entity + 1]])).all()
