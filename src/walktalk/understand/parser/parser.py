"""From a message to its likeliest meanings, each with its query run and its confidence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path
from typing import cast

from safetensors import safe_open
from safetensors.numpy import load_file

from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.scope import Scope
from walktalk.link import Linker
from walktalk.query import run
from walktalk.text.activations import sigmoid
from walktalk.text.embeddings import Embeddings
from walktalk.text.encoder import Encoder, Floats
from walktalk.text.everyday import PRONOUNS
from walktalk.understand.glossary import Glossary
from walktalk.understand.parse import Exchange, Intent, Name, Parse, Taste
from walktalk.understand.parser import priors
from walktalk.understand.parser.catalog import Catalog
from walktalk.understand.parser.confidence import evidence
from walktalk.understand.parser.coverage import Coverage
from walktalk.understand.parser.form import Known, NoForm
from walktalk.understand.parser.grammar import ABOUT, KEYWORDS, OPEN, Grammar
from walktalk.understand.parser.lexicon import MEANING
from walktalk.understand.parser.network import Network, Weights
from walktalk.understand.parser.prepared import Prepared
from walktalk.understand.parser.readings import readings_of
from walktalk.understand.parser.refusals import is_contrary, passed_over, unapplied_bound
from walktalk.understand.parser.search import Found, search, used_candidates
from walktalk.understand.parser.stage import Stage
from walktalk.understand.parser.subtypes import as_said
from walktalk.understand.parser.to_query import query_of

WEIGHTS = Path(__file__).with_name("parser.safetensors")  # written by `python -m walktalk.training.parser`
CALIBRATION = "calibration"  # among the weights
QUERIES = ("question", "profile")
GUESSED = 0.03  # the probability below which a wish's conditions are a guess, and are not applied
DECLINES = ("missing", "unknown", "unsupported")


def shipped_weights(encoder: Encoder) -> Weights | None:
    """None if they were trained on another encoder."""
    digest, weights = _shipped()
    return weights if digest == encoder.digest else None


@cache
def _shipped() -> tuple[str, Weights]:
    with safe_open(WEIGHTS, "np") as stored:
        return stored.metadata()["encoder"], load_file(WEIGHTS)


class Parser:
    def __init__(
        self,
        graph: Graph,
        linker: Linker,
        embeddings: Embeddings,
        glossary: Glossary,
        weights: Weights,
        prepared: Prepared | None = None,
    ) -> None:
        self.graph, self.linker, self.embeddings, self.glossary = graph, linker, embeddings, glossary
        self.weights, self._prepared = weights, prepared

    def on(
        self, graph: Graph, linker: Linker, embeddings: Embeddings, glossary: Glossary, prepared: Prepared
    ) -> "Parser":
        """The parser of a changed graph. It shares the networks, which no graph affects."""
        moved = Parser(graph, linker, embeddings, glossary, self.weights, prepared)
        moved._network, moved._coverage = self._network, self._coverage
        return moved

    @cached_property
    def stage(self) -> Stage:
        return Stage(Catalog(self.graph), self.linker, self.embeddings, self.glossary, self._prepared)

    @cached_property
    def _network(self) -> Network:
        return Network(self.weights)

    @cached_property
    def _coverage(self) -> Coverage:
        return Coverage(self.weights)

    def parse(
        self, text: str, history: Sequence[Exchange], scope: Scope, now: datetime, chosen: frozenset[int] = frozenset()
    ) -> list[Parse]:
        """The likeliest first. `chosen` are the entities that were picked among namesakes."""
        return [parse for parse, _ in self.weighed(text, history, scope, now, chosen)]

    def weighed(
        self, text: str, history: Sequence[Exchange], scope: Scope, now: datetime, chosen: frozenset[int] = frozenset()
    ) -> list[tuple[Parse, Floats | None]]:
        """Each question comes with the evidence that its confidence rests on."""
        if not text.strip():
            return [(Parse("courtesy", 1.0), None)]
        stage, catalog = self.stage, self.stage.catalog
        message, context = stage.message(text), stage.context(history)
        if message.is_cut:
            return [(Parse("unsupported", 0.0), None)]
        barred = catalog.fields if scope.columns is not None else ()
        hidden = {field.number for field in barred if field.name and not scope.allows(field.qualifies or field.name)}
        scene = stage.scene(message, stage.candidates(message, context, now, chosen), context, hidden)
        grammar = Grammar(scene, catalog, now)
        memory = self._network.encode(scene)
        labels = search(self._network, memory, grammar)
        if queries := [found.actions for found in labels if found.label.intent in QUERIES]:
            accounts = dict(zip(queries, self._coverage(scene, memory.pairs, queries), strict=True))
            labels = [replace(found, accounts=accounts.get(found.actions)) for found in labels]
        return self._ranked(priors.weighed(labels, grammar), grammar, scope, now)

    def _ranked(
        self, labels: Sequence[Found], grammar: Grammar, scope: Scope, now: datetime
    ) -> list[tuple[Parse, Floats | None]]:
        chances = Counter[str]()
        for found in labels:
            chances[found.label.intent] += found.probability  # type: ignore[assignment]
        declined = sum(chances[intent] for intent in DECLINES)
        readings = readings_of([one for one in labels if one.label.intent in QUERIES], grammar, scope, now)
        ranked: list[tuple[float, Parse, Floats | None]] = []
        for reading in readings:
            intent, confidence, known = cast(Intent, reading.found.label.intent), reading.support, None
            if intent == "question":
                rival = max((other.support for other in readings if other is not reading), default=0)
                known = evidence(reading, rival, declined, grammar)
                confidence = float(sigmoid(known @ self.weights[CALIBRATION]))
            parse = Parse(intent, confidence, reading.result.query, reading.result, _names(reading.found, grammar))
            ranked.append((reading.support, parse, known))
        for found in labels:
            if found.label.intent in (*QUERIES, *(parse.intent for _, parse, _ in ranked)):
                continue
            chance = min(1.0, chances[found.label.intent])
            if found.actions[0] not in (*OPEN, *ABOUT):
                ranked.append((chance, _without_query(found, chance, grammar), None))
                continue
            # Tastes can be spelled in more ways than the beam holds, so the first action says how likely they are.
            chance = found.probability if is_contrary(found, grammar) else max(chance, found.chances[0])
            if opinion := _with_taste(found, chance, grammar, scope, now):
                ranked.append((opinion.confidence, opinion, None))
        ranked.sort(key=lambda one: -one[0])
        if not ranked or (ranked[0][0] < 0.2 and not readings):  # the likely labels did not run
            return [(Parse("unsupported", 0.0), None)]
        return [(parse, known) for _, parse, known in ranked]


def _with_taste(found: Found, chance: float, grammar: Grammar, scope: Scope, now: datetime) -> Parse | None:
    """A remark, a wish or a comparison. None if its conditions do not run."""
    label = found.label
    liked, disliked, seen = (
        tuple(entity for own, known in label.stances if own == stance for entity in known.entities)
        for stance in ("like", "dislike", "seen")
    )
    disliked += passed_over(found, grammar)
    waived = tuple(
        e for one in priors.waived(found, grammar) if isinstance(one.value, Known) for e in one.value.entities
    )
    parse = Parse(
        cast(Intent, label.intent),
        chance,
        names=_names(found, grammar),
        taste=Taste(liked, disliked, seen, tuple(field.name for field in label.lifted), waived),
        subjects=tuple(dict.fromkeys(entity for known in label.subjects for entity in known.entities)),
    )
    is_applied = label.form is not None and found.probability >= GUESSED
    taken = priors.words_taken(found, grammar) if is_applied or label.lifted else ()
    parse = replace(parse, words=unapplied_bound(taken, grammar))
    if label.form is None or not is_applied:
        return parse
    try:
        form = as_said(label.form, grammar.scene, grammar.catalog, True)
        result = run(scope.graph, query_of(form, grammar.catalog), scope, now)
    except (NoForm, WalktalkError):
        return None
    return replace(parse, query=result.query, result=result)


def _names(found: Found, grammar: Grammar) -> tuple[Name, ...]:
    return tuple(
        Name(grammar.scene.message.surface(*one.span), one.value.entities, bool(one.traits.get("whole")))
        for one in (*used_candidates(found, grammar), *priors.waived(found, grammar))
        if isinstance(one.value, Known) and one.value.entities and one.span[1]
    )


def _without_query(found: Found, chance: float, grammar: Grammar) -> Parse:
    scene, intent = grammar.scene, cast(Intent, found.label.intent)
    if not found.label.words:
        refers = scene.context.declined or not (scene.context.referents or PRONOUNS.isdisjoint(scene.message.folded))
        is_orphan = intent == "unsupported" and refers  # it follows on from nothing that was answered
        return Parse("unknown" if is_orphan else intent, chance)
    message, first = scene.message, found.actions[0] - KEYWORDS
    stop = first + 1
    if intent == "unknown":  # the whole name, of which a part may be known
        parts = {at for one in scene.candidates if one.traits.get("confidence") for at in range(*one.span)}
        parts |= {at for at, word in enumerate(message.words) if at and message.text[word.start].isupper()}
        while first - 1 in parts:
            first -= 1
        while stop in parts:
            stop += 1
    named = [one for one in scene.candidates if one.types and one.traits.get("confidence", 0) >= 0.5]
    matched = scene.matches[:, : len(scene.types), MEANING].max(axis=0, initial=0).tolist()
    kinds = [one.types[0] for one in named] + [name for name, m in zip(scene.types, matched, strict=True) if m > 0.7]
    kinds += [one.types[0] for one in scene.candidates if one.types and one.traits.get("things0")]
    about = next(iter(kinds or scene.types * (len(scene.types) == 1)), None)
    return Parse(intent, chance, words=message.surface(first, stop), about=about)
