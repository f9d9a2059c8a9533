"""A `Bot` keeps no conversation, so each turn understands the earlier messages again, behind a cache."""

import hashlib
import json
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from walktalk.converse.answering import rows_told
from walktalk.converse.decide import (
    OPEN,
    RELATING,
    Context,
    Decision,
    Setting,
    decide,
    decide_on_query,
    with_chosen,
)
from walktalk.converse.lookups import named_in
from walktalk.converse.mentioned import mentioned, plainly_named
from walktalk.converse.relate import subjects_of
from walktalk.converse.suggest.doubt import with_benefit_of_doubt
from walktalk.converse.suggest.kinds import is_of
from walktalk.converse.suggest.state import Preferences
from walktalk.converse.suggest.steering import with_brought_up, with_offered
from walktalk.converse.suggest.wish import with_offer
from walktalk.errors import WalktalkError
from walktalk.query import Query, run
from walktalk.read.dialogue import Message
from walktalk.understand.parse import Exchange, Parse, Taste

# From this many messages to twice as many are replayed. The first of them changes only once in so many, because
# that is when the cache misses.
DEPTH = 20
EXCHANGES = 4  # that a follow-up can reach back to
MOST_SUBJECTS = 20
CACHED_ROWS = 200_000  # a model's cache holds results of about this many rows in all,
OVERHEAD = 200  # and each decision counts for this many more

_LAST_SENTENCE = re.compile(r"(.{0,500}\w\w\w[.!?]+)\s+([^.!?]{1,200}\?)", re.DOTALL)
_caches: WeakKeyDictionary[object, LRUCache[bytes, Decision]] = WeakKeyDictionary()
_lock = threading.Lock()


def replay(setting: Setting, history: Sequence[Message], starts: Sequence[int] | None) -> Decision:
    """The decision on the last message, which is the user's, after all that came before it."""
    scope, context, decision = setting.scope, Context(), None
    relations = [scope.relations.tobytes().hex(), sorted(scope.columns or ()), scope.type_names]
    key = _extended(b"", [*relations, setting.now.isoformat(), setting.model.settings.confidence])
    key = _extended(key, [setting.model.settings.talker, setting.model.plain.settings.listed])
    history = history[max(len(history) // DEPTH - 1, 0) * DEPTH :]
    for at, message in enumerate(history[:-1], 1):
        key = _extended(key, [message.role, message.content, message.query])
        if message.role == "user":
            context = _after(setting, context, decision, "") if decision else context
            decision = _decided_earlier(setting, context, history[:at], key)
        else:
            context, decision = _after(setting, context, decision, message.content), None
    context = _after(setting, context, decision, "") if decision else context
    text, query = history[-1].content, history[-1].query
    if starts is not None and query is None:
        return _decision(setting, _with_subject(setting, context, "", starts), history, starts)
    return _decided(setting, context, history, _extended(key, ["user", text, query]))


def _decision(setting: Setting, context: Context, history: Sequence[Message], starts: Sequence[int] | None) -> Decision:
    text, query = history[-1].content, history[-1].query
    decision = (
        decide(setting, context, text, starts) if query is None else decide_on_query(setting, context, text, query)
    )
    decision = with_benefit_of_doubt(context, decision)
    if query is None and starts is None and decision.is_decline:
        decision = _after_its_remark(setting, context, text) or decision
    if (parse := decision.parse) is not None and parse.intent in RELATING:
        subjects = subjects_of(setting, context, parse, decision.text, starts)
        decision = replace(decision, parse=replace(parse, subjects=subjects))
    return with_offer(setting, context, decision, history, starts)


def _after_its_remark(setting: Setting, context: Context, text: str) -> Decision | None:
    """A question that follows a remark in one message, read as if each had its own: "I like Emma. Who wrote it?"

    The remark must not be a condition in disguise: it has no number, and the query uses something that it names.
    """
    if not (parts := _LAST_SENTENCE.fullmatch(text.strip())) or any(map(str.isdigit, parts[1])):
        return None
    context = replace(context, pending=None)
    if not (remark := decide(setting, context, parts[1]).parse) or remark.intent not in ("remark", "courtesy"):
        return None
    decision = decide(setting, _after_remark(setting, context, parts[1], remark.taste, ""), parts[2])
    if not (parse := decision.parse) or not parse.result or parse.intent not in ("question", "profile"):
        return None
    named = plainly_named(setting, parts[1])
    return None if named and named_in(parse.result.plan).isdisjoint(named) else replace(decision, text=text)


def _extended(key: bytes, values: object) -> bytes:
    return hashlib.sha256(key + json.dumps(values).encode()).digest()


def _decided_earlier(setting: Setting, context: Context, history: Sequence[Message], key: bytes) -> Decision:
    """An earlier message whose query no longer runs, as after an edit of the graph, counts as not understood."""
    try:
        return _decided(setting, context, history, key)
    except WalktalkError:
        return Decision(history[-1].content, [Parse("unsupported", 0.0)], preferences=context.preferences)


def _decided(setting: Setting, context: Context, history: Sequence[Message], key: bytes) -> Decision:
    with _lock:
        cache = _caches.setdefault(setting.model.understanding, LRUCache(CACHED_ROWS, _size))
        decision = cache.get(key)
    if decision is None:
        decision = _decision(setting, context, history, None)
        with _lock:
            cache[key] = decision
    return decision


def _size(decision: Decision) -> int:
    results = [parse.result for parse in decision.parses if parse.result]
    return min(CACHED_ROWS, OVERHEAD + sum(len(own.rows) + len(own.entities) // 20 for own in results))


def _after(setting: Setting, context: Context, decision: Decision | None, reply: str) -> Context:
    """The context after a user's message and the reply to it. With no `decision`, the assistant spoke unasked."""
    if decision is None:
        context = replace(context, preferences=with_brought_up(context.preferences, plainly_named(setting, reply)))
        return _after_remark(setting, context, "", Taste(), reply)
    parse, context = decision.parse, with_chosen(setting.graph, context, decision.picked)
    if decision.offer is not None:
        return _after_offer(setting, replace(context, pending=None), decision, decision.offer.things, reply)
    context = replace(context, preferences=_with_reply(setting, decision, reply))
    if decision.choice is not None:
        return replace(context, pending=decision.choice)
    if parse is not None and parse.intent in ("courtesy", "help", "more"):
        return context
    context = replace(context, pending=None)
    if parse is not None and parse.intent in RELATING:
        last: list[int] = next((own.result.entities.tolist() for own in reversed(context.exchanges) if own.result), [])
        is_new = parse.intent != "why" and {*parse.subjects} != {*last}
        return (
            replace(_with_subject(setting, context, decision.text, parse.subjects), topic=None) if is_new else context
        )
    if parse is None or (parse.result is None and parse.intent not in OPEN):
        # What a declined message names is the subject from now on: "Who edited Ponyo?", "Who directed it, then?"
        named = [] if parse and parse.intent == "unknown" else mentioned(setting, decision.text, clear=True)
        if (
            context.is_steering
            and not (parse and parse.intent == "unknown" and parse.words)
            and not any(is_of(setting.graph, one, context.preferences.kind) for one in named)
        ):
            return context  # "it" is still what was offered
        context = _with(_with_subject(setting, context, decision.text, named[:1]), Exchange(decision.text))
        return replace(context, topic=None, told=0) if parse or named else context
    if parse.intent in OPEN:
        context = _after_remark(setting, context, decision.text, parse.taste, reply)
        return context if context.is_suggesting else replace(context, topic=Parse("remark", parse.confidence), told=0)
    if not decision.skip:
        context = _with(context, Exchange(decision.text, parse.query, parse.result))
    told = decision.skip + 1 if parse.intent == "profile" else rows_told(setting, parse, decision.skip, reply)
    return replace(context, topic=parse, told=told)


def _with(context: Context, exchange: Exchange) -> Context:
    """A declined message counts only while it is the last."""
    answered = [own for own in context.exchanges if own.query is not None]
    return replace(context, exchanges=(*answered, exchange)[-EXCHANGES:])


def _with_reply(setting: Setting, decision: Decision, reply: str) -> Preferences:
    """What a reply that is no offer names. It may be another's, and suggest things all the same."""
    preferences, named = decision.preferences, plainly_named(setting, reply)
    parse = decision.parse
    if decision.choice or (parse and (parse.result or parse.intent in (*RELATING, "unknown", "help"))):
        return replace(preferences, told=preferences.told | {*named})
    return with_brought_up(preferences, named)


def _after_offer(setting: Setting, context: Context, decision: Decision, chosen: Sequence[int], reply: str) -> Context:
    """The things that were `chosen` were offered if the reply has their names. Otherwise those that it names were."""
    graph, preferences = setting.graph, decision.preferences
    things = [thing for thing in chosen if graph.names[thing].casefold() in reply.casefold()]
    if not things:
        named = [entity for entity in plainly_named(setting, reply) if entity not in preferences.known]
        things = [entity for entity in named if is_of(graph, entity, preferences.kind)]
        preferences = with_brought_up(preferences, things)
    context = replace(context, preferences=with_offered(preferences, things) if things else preferences)
    context = _with_subject(setting, context, decision.text, things, suggested=True)
    return replace(context, topic=Parse("suggestion", 1.0), told=0)


def _after_remark(setting: Setting, context: Context, text: str, taste: Taste, reply: str) -> Context:
    """The subject is what a remark names, or else what the reply brings up of the kind that the talk was about."""
    graph, subjects = setting.graph, [*taste.seen, *taste.disliked, *taste.liked] or plainly_named(setting, text)
    if not subjects:
        last = next((exchange.result for exchange in reversed(context.exchanges) if exchange.result), None)
        known = [*named_in(last.plan), *last.entities[:MOST_SUBJECTS].tolist()] if last else []
        new = [entity for entity in (mentioned if not text else plainly_named)(setting, reply) if entity not in known]
        kinds = {tuple(graph.schema.types_of(entity)[:1]) for entity in known}
        subjects = [entity for entity in new if tuple(graph.schema.types_of(entity)[:1]) in kinds]
        subjects = subjects or ([] if text and known else new)
    alike = [e for e in subjects if graph.schema.types_of(e)[:1] == graph.schema.types_of(subjects[-1])[:1]]
    return _with_subject(setting, context, text, alike)


def _with_subject(
    setting: Setting, context: Context, text: str, entities: Sequence[int], suggested: bool = False
) -> Context:
    if entities:
        query = Query(entities=[setting.graph.ids[entity] for entity in entities[:MOST_SUBJECTS]])
        with suppress(WalktalkError):  # the scope may rule them out
            return _with(
                context, Exchange(text, query, run(setting.graph, query, setting.scope, setting.now), suggested)
            )
    return context
