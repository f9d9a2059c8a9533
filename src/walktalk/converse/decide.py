"""From a message's readings to what the turn does: act on one, ask which, or decline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from walktalk.converse.choice import Choice, Option
from walktalk.converse.lookups import named_in
from walktalk.converse.model import Model
from walktalk.converse.namesakes import SharedName, meant, options_of, shared_names, with_all_namesakes
from walktalk.converse.suggest.state import Offer, Preferences
from walktalk.converse.tense import in_its_tense
from walktalk.graph import Graph
from walktalk.graph.scope import Scope
from walktalk.query import Query, run
from walktalk.talk.answers import reading
from walktalk.talk.english import Wording
from walktalk.understand.parse import Exchange, Parse, is_about_offer

CLOSE = 0.5  # the share of the best reading's confidence from which a second is worth asking about
LIKELY = 0.5  # the confidence needed for what is no answer, such as saying that a relation is missing
OPEN = ("remark", "suggestion")
RELATING = ("why", "connection", "common", "comparison")


@dataclass(frozen=True)
class Setting:
    """What stays the same throughout one turn."""

    model: Model
    scope: Scope
    now: datetime

    @property
    def graph(self) -> Graph:
        return self.model.graph

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.model.settings.wording, self.graph)


@dataclass(frozen=True)
class Context:
    """What the earlier messages leave for the next one."""

    exchanges: tuple[Exchange, ...] = ()
    chosen: frozenset[int] = frozenset()  # entities that were picked among namesakes
    pending: Choice | None = None  # the question that was just put to the user
    topic: Parse | None = None  # the reading that "more" goes on with
    told: int = 0  # its rows, or the pages of its profile, that have been said
    preferences: Preferences = field(default_factory=Preferences)

    @property
    def is_suggesting(self) -> bool:
        """Whether "more" would mean the next suggestion."""
        return self.topic is not None and self.topic.intent == "suggestion"

    @property
    def is_steering(self) -> bool:
        """Whether suggestions are under way. A question about what was offered does not end them."""
        return self.is_suggesting or is_about_offer(self.exchanges)


@dataclass(frozen=True)
class Decision:
    text: str  # the message or, after a choice, the question that was held up
    parses: Sequence[Parse]  # the likeliest first
    parse: Parse | None = None  # the one to act on. With none, and no `choice`, the message was not understood
    choice: Choice | None = None
    picked: frozenset[int] = frozenset()  # the namesakes that this message chose
    assumed: Mapping[str, str] = field(default_factory=dict)  # for a shared name, the entity that was taken unasked
    skip: int = 0  # for "more": what was told of `parse` before
    preferences: Preferences = field(default_factory=Preferences)  # as the message leaves them
    offer: Offer | None = None  # if the message calls for suggestions

    @property
    def is_decline(self) -> bool:
        """Whether the message was not understood, or is taken to ask for something that the graph lacks."""
        return self.parse.intent == "missing" if self.parse else self.choice is None


def decide(setting: Setting, context: Context, text: str, starts: Sequence[int] | None = None) -> Decision:
    """`starts` are what the caller says that the message is about."""
    options = context.pending.picked(text, setting.now) if context.pending and starts is None else ()
    if context.pending is None:
        return _read(setting, context, text, starts)
    if not options:  # the question that was held up got no answer, so nothing follows on from an earlier one
        held_up = () if context.pending.name else (Exchange(context.pending.question),)
        return _read(setting, replace(context, exchanges=(*context.exchanges, *held_up)), text, starts)
    if (parse := options[0].parse) is not None:
        return Decision(context.pending.question, [parse], parse)
    picked = frozenset(option.entity for option in options if option.entity is not None)
    decision = _read(setting, replace(context, chosen=context.chosen | picked), context.pending.question, None)
    return replace(decision, picked=picked)


def decide_on_query(setting: Setting, context: Context, text: str, query: str) -> Decision:
    """For a message that comes with its meaning. A query that only names things picks them from the question that is
    pending, if it offers them, and otherwise asks for their profile."""
    result = run(setting.graph, query, setting.scope, setting.now)
    named, pending = frozenset(named_in(result.plan)), context.pending
    only_names = bool(named) and result.query == Query(entities=result.query.entities)
    if only_names and pending and named <= {option.entity for option in pending.options}:
        chosen = with_chosen(setting.graph, context, named)
        return replace(_read(setting, chosen, pending.question, None), picked=named)
    parse = Parse("profile" if only_names else "question", 1.0, result.query, result)
    return Decision(text, [parse], parse, picked=named)


def with_chosen(graph: Graph, context: Context, picked: frozenset[int]) -> Context:
    """A choice replaces the earlier ones of that name."""
    names = {graph.names[entity] for entity in picked}
    return replace(context, chosen=picked | {entity for entity in context.chosen if graph.names[entity] not in names})


def _read(setting: Setting, context: Context, text: str, starts: Sequence[int] | None) -> Decision:
    least = setting.model.settings.confidence
    if starts is not None:
        context = replace(context, chosen=frozenset(starts), topic=None)
    parses = _parses(setting, context, text) if starts is None else _about(setting, context, text, starts)
    assumed: dict[str, str] = {}
    for name in shared_names(setting.graph, parses):
        entities = sorted(name.entities & context.chosen) or meant(setting.graph, name, context.exchanges)
        if len(entities) > 1 and context.chosen.isdisjoint(entities) and name.confidence >= least:
            return Decision(text, parses, choice=Choice(text, options_of(setting.scope, entities), name.words))
        if len(entities) == 1 and context.chosen.isdisjoint(entities):
            [option, *_] = options_of(setting.scope, [*entities, *sorted(name.entities - {*entities})])
            assumed |= {name.words: option.label} if option.label != setting.graph.names[entities[0]] else {}
        if len(entities) < len(name.entities):
            context = replace(context, chosen=context.chosen | {*entities})
            parses = _narrowed(setting, context, text, name, parses)
    best = parses[0]
    if best.intent == "more" and best.confidence >= least:
        if context.topic is not None:
            return Decision(text, parses, context.topic, skip=context.told)
        if context.exchanges and (last := context.exchanges[-1]).query:  # a subject of which nothing has been told
            return Decision(text, parses, Parse("profile", best.confidence, last.query, last.result))
    if _is_sure(parses, least):
        return Decision(text, parses, best, assumed=assumed)
    return Decision(text, parses, choice=_close_readings(setting, text, parses))


def _parses(setting: Setting, context: Context, text: str) -> list[Parse]:
    scope, now, last = setting.scope, setting.now, next(reversed(context.exchanges), None)
    parses = setting.model.understanding.parse(text, context.exchanges, scope, now, context.chosen)
    parses = [with_all_namesakes(scope, parse, setting.model.linker, text) for parse in parses]
    return [in_its_tense(parse, text, last, scope, now) for parse in parses]


def _about(setting: Setting, context: Context, text: str, starts: Sequence[int]) -> list[Parse]:
    """The readings of a message in which `starts` take the place of its own name, if that means something else."""

    def strays(parse: Parse) -> bool:
        named = named_in(parse.result.plan) if parse.result else set()
        return bool(named) and named.isdisjoint(starts)

    parses = _parses(setting, context, text)
    best = parses[0]
    written = best.words if best.intent == "unknown" else best.names[0].words if best.names and strays(best) else ""
    if written:
        names = " and ".join(dict.fromkeys(setting.graph.names[start] for start in starts))
        parses = _parses(setting, context, text.replace(written, names, 1))
    return [parse for parse in parses if not strays(parse)] or [Parse("unsupported", 0.0)]


def _narrowed(setting: Setting, context: Context, text: str, name: SharedName, parses: list[Parse]) -> list[Parse]:
    """The readings once a shared name is settled. The best gains the confidence of those about its namesakes."""
    ruled_out = name.entities - context.chosen
    kept = [
        parse
        for parse in _parses(setting, context, text)
        if parse.result is None or ruled_out.isdisjoint(named_in(parse.result.plan))
    ]
    if not kept or kept[0].result is None:
        return kept or parses
    return [replace(kept[0], confidence=max(kept[0].confidence, name.confidence)), *kept[1:]]


def _is_sure(parses: Sequence[Parse], least: float) -> bool:
    best = parses[0]
    if best.intent in ("question", "more"):
        return best.confidence >= least
    if best.intent in ("profile", *OPEN):  # any of these gets a fitting reply from any other
        total = sum(parse.confidence for parse in parses if parse.intent in ("profile", *OPEN))
        return total >= min(least, LIKELY)
    return best.confidence >= LIKELY or best.intent in ("courtesy", "help")


def _close_readings(setting: Setting, text: str, parses: Sequence[Parse]) -> Choice | None:
    """The question which of the first two readings is meant, if one of them very likely is."""
    results = [parse.result for parse in parses[:2] if parse.intent == "question" and parse.result]
    if len(results) < 2 or parses[1].confidence < CLOSE * parses[0].confidence:
        return None
    together = min(1.0, parses[0].confidence + parses[1].confidence)
    labels = [reading(setting.graph, result.plan, setting.wording) for result in results]
    if together < max(setting.model.settings.confidence, LIKELY) or labels[0] == labels[1]:
        return None
    pairs = zip(labels, parses, strict=False)
    return Choice(text, tuple(Option(label, parse=replace(parse, confidence=together)) for label, parse in pairs))
