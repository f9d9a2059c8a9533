"""A `Bot` keeps no conversation, so each turn understands the earlier messages again, behind a cache."""

import hashlib
import json
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from walktalk.converse.answering import rows_told
from walktalk.converse.decide import OPEN, Context, Decision, Setting, decide, decide_on_query, with_chosen
from walktalk.converse.lookups import named_in
from walktalk.errors import WalktalkError
from walktalk.link import CLEAR
from walktalk.query import Query, run
from walktalk.read.dialogue import Message
from walktalk.understand.parse import Exchange, Parse

# From this many messages to twice as many are replayed. The first of them changes only once in so many, because
# that is when the cache misses.
DEPTH = 20
EXCHANGES = 4  # that a follow-up can reach back to
MOST_SUBJECTS = 20
CACHED_ROWS = 200_000  # a model's cache holds results of about this many rows in all,
OVERHEAD = 200  # and each decision counts for this many more

_caches: WeakKeyDictionary[object, LRUCache[bytes, Decision]] = WeakKeyDictionary()
_lock = threading.Lock()


def replay(setting: Setting, history: Sequence[Message], starts: Sequence[int] | None) -> Decision:
    """The decision on the last message, which is the user's, after all that came before it."""
    scope, context, decision = setting.scope, Context(), None
    relations = [scope.relations.tobytes().hex(), sorted(scope.columns or ()), scope.type_names]
    key = _extended(b"", [*relations, setting.now.isoformat(), setting.model.settings.confidence])
    key = _extended(key, [setting.model.settings.talker, setting.model.plain.settings.listed])
    for message in history[max(len(history) // DEPTH - 1, 0) * DEPTH : -1]:
        key = _extended(key, [message.role, message.content, message.query])
        if message.role == "user":
            context = _after(setting, context, decision, "") if decision else context
            decision = _decided_earlier(setting, context, message, key)
        else:
            context, decision = _after(setting, context, decision, message.content), None
    context = _after(setting, context, decision, "") if decision else context
    text, query = history[-1].content, history[-1].query
    if starts is not None and query is None:
        return decide(setting, _with_subject(setting, context, "", starts), text, starts)
    return _decided(setting, context, history[-1], _extended(key, ["user", text, query]))


def _extended(key: bytes, values: object) -> bytes:
    return hashlib.sha256(key + json.dumps(values).encode()).digest()


def _decided_earlier(setting: Setting, context: Context, message: Message, key: bytes) -> Decision:
    """An earlier message whose query no longer runs, as after an edit of the graph, counts as not understood."""
    try:
        return _decided(setting, context, message, key)
    except WalktalkError:
        return Decision(message.content, [Parse("unsupported", 0.0)])


def _decided(setting: Setting, context: Context, message: Message, key: bytes) -> Decision:
    with _lock:
        cache = _caches.setdefault(setting.model.understanding, LRUCache(CACHED_ROWS, _size))
        decision = cache.get(key)
    if decision is None:
        text, query = message.content, message.query
        decision = decide(setting, context, text) if query is None else decide_on_query(setting, context, text, query)
        with _lock:
            cache[key] = decision
    return decision


def _size(decision: Decision) -> int:
    results = [parse.result for parse in decision.parses if parse.result]
    return min(CACHED_ROWS, OVERHEAD + sum(len(own.rows) + len(own.entities) // 20 for own in results))


def _after(setting: Setting, context: Context, decision: Decision | None, reply: str) -> Context:
    """The context after a user's message and the reply to it. With no `decision`, the assistant spoke unasked."""
    if decision is None:
        return _after_open_turn(setting, context, "", reply, own_names=False)
    parse, context = decision.parse, with_chosen(setting.graph, context, decision.picked)
    if decision.choice is not None:
        return replace(context, pending=decision.choice)
    if parse is not None and parse.intent in ("courtesy", "help", "more"):
        return context
    context = replace(context, pending=None)
    if parse is None or (parse.result is None and parse.intent not in OPEN):
        # What a declined message names is the subject from now on: "Who edited Ponyo?", "Who directed it, then?"
        named = [] if parse and parse.intent == "unknown" else _names(setting, decision.text, clear=True)
        context = _with(_with_subject(setting, context, decision.text, named[:1]), Exchange(decision.text))
        return replace(context, topic=None, told=0) if parse or named else context
    if parse.intent in OPEN:
        context = _after_open_turn(setting, context, decision.text, reply, own_names=parse.intent == "remark")
        return replace(context, topic=parse, told=0)
    if not decision.skip:
        context = _with(context, Exchange(decision.text, parse.query, parse.result))
    told = decision.skip + 1 if parse.intent == "profile" else rows_told(setting, parse, decision.skip, reply)
    return replace(context, topic=parse, told=told)


def _with(context: Context, exchange: Exchange) -> Context:
    """A declined message counts only while it is the last."""
    answered = [own for own in context.exchanges if own.query is not None]
    return replace(context, exchanges=(*answered, exchange)[-EXCHANGES:])


def _after_open_turn(setting: Setting, context: Context, text: str, reply: str, own_names: bool) -> Context:
    """A remark's subject is what it names. A suggestion's is what the reply brings up, of the kind asked about."""
    graph, own = setting.graph, _names(setting, text)
    last = next((exchange.result for exchange in reversed(context.exchanges) if exchange.result), None)
    known = own or ([*named_in(last.plan), *last.entities[:MOST_SUBJECTS].tolist()] if last else [])
    new = [entity for entity in _names(setting, reply) if entity not in known]
    if (own and own_names) or not new:
        subjects = own
    else:
        kinds = {tuple(graph.schema.types_of(entity)[:1]) for entity in known}
        subjects = [entity for entity in new if tuple(graph.schema.types_of(entity)[:1]) in kinds]
        subjects = subjects or (known if own_names and known else new)
    alike = [e for e in subjects if graph.schema.types_of(e)[:1] == graph.schema.types_of(subjects[-1])[:1]]
    return _with_subject(setting, context, text, alike)


def _names(setting: Setting, text: str, clear: bool = False) -> list[int]:
    """The entities that a message names, left to right. A common word that is also a name counts only for want of
    others, and never with `clear`."""
    model = setting.model
    mentions = [m for m in model.linker.in_order(text) if m.entity not in model.understanding.vocabulary.common]
    return [mention.entity for mention in [m for m in mentions if m.confidence >= CLEAR] or ([] if clear else mentions)]


def _with_subject(setting: Setting, context: Context, text: str, entities: Sequence[int]) -> Context:
    if entities:
        query = Query(entities=[setting.graph.ids[entity] for entity in entities[:MOST_SUBJECTS]])
        with suppress(WalktalkError):  # the scope may rule them out
            return _with(context, Exchange(text, query, run(setting.graph, query, setting.scope, setting.now)))
    return context
