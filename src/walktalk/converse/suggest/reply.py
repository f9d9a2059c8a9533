"""The replies of suggestions: an offer with its reasons, why nothing fits, and the answer to "why that one?"."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from walktalk.answer import Cell, Table, with_arrows
from walktalk.converse.decide import Decision, Setting
from walktalk.converse.mentioned import notes_on_names
from walktalk.converse.namesakes import options_of
from walktalk.converse.predicates import response_of
from walktalk.converse.response import Response
from walktalk.converse.suggest import pool
from walktalk.converse.suggest.conditions import plan_for, query_for, values_in
from walktalk.converse.suggest.kinds import is_of
from walktalk.converse.suggest.reasons import all_of, conditions_met, dislikes_kept, likenesses
from walktalk.converse.suggest.state import Offer, Preferences
from walktalk.graph import Route
from walktalk.graph.arrays import is_in
from walktalk.query import check
from walktalk.query.types import Condition
from walktalk.talk.answers import reading
from walktalk.talk.answers.cells import shortened
from walktalk.talk.answers.phrase import Clause, full_stop, how_many, number_word, pluralised
from walktalk.talk.answers.reading import PlanWords
from walktalk.talk.english.wording import listed

EXPLAINED = 3  # things that one reply gives reasons for,
REASONS = 3  # and sentences for one thing, when it is asked why
AMONG = 4  # things to choose from that are named
NO_CHOICE = "I had nothing that you like to go by."
NO_TASTE = "Name something that you like, and I'll go from there."


def suggestion(setting: Setting, decision: Decision, offer: Offer) -> Response:
    """It names every condition that was applied. A talker may word an offer that has none."""
    graph, preferences, things = setting.graph, offer.preferences, offer.things
    if not things:
        text = " ".join(filter(None, _nothing_fits(setting, offer)))
        return Response(
            "unknown", " ".join([*notes_on_names(setting, decision.text, _used(setting, decision, offer), text), text])
        )
    reasons = list(conditions_met(setting, preferences, things, preferences.conditions))
    likes = [
        reason
        for thing in things[:EXPLAINED]
        for reason in islice(likenesses(setting, preferences, thing, by_name=len(things) > 1), 1)
        if not (reason.is_faint and reasons)
    ]
    sentences = [_opening(setting, offer), *(reason.text for reason in (*reasons, *likes))]
    if not likes and not reasons:
        sentences.append(_no_likeness(setting, preferences, things) or (NO_CHOICE if offer.among else NO_TASTE))
    sentences.append(dislikes_kept(setting, preferences))
    notes = notes_on_names(setting, decision.text, _used(setting, decision, offer), " ".join(sentences))
    if decision.parse and decision.parse.words:
        notes.append(f"I couldn't tell what “{shortened(decision.parse.words)}” limits, so I left it aside.")
    is_plain = not (notes or reasons or preferences.disliked or offer.among or offer.wanted > 1)
    stated = [route for reason in (*likes, *reasons) for route in reason.routes]
    routes = _one_each(setting, things, [*(route for reason in likes for route in reason.routes), *dict(offer.ranked)])
    response = response_of(setting, [*notes, *sentences], things, [], stated)
    assert response.exact is not None
    if is_plain and likes and routes and len(routes[0]) <= setting.model.walker.settings.hops:
        return replace(response, routes=routes, for_talker=True, is_offer=True)
    query = query_for(preferences.kind, preferences.conditions, preferences.order)
    if (query.where or query.order) and not offer.among:
        said = reading(graph, check(graph, query, setting.scope, setting.now), setting.wording)
        response = replace(response, exact=replace(response.exact, query=query.to_json(), reading=said))
    return replace(response, routes=routes, is_offer=True)


def why(setting: Setting, preferences: Preferences, subjects: Sequence[int]) -> Response:
    """The paths from what was liked to the `subjects`, and those of the conditions that they meet."""
    graph, things = setting.graph, list(subjects[:EXPLAINED])
    most = REASONS if len(things) == 1 else 1
    likes = [
        reason for thing in things for reason in islice(likenesses(setting, preferences, thing, by_name=True), most)
    ]
    met = [own for own in preferences.conditions if is_in(things, pool.fitting(setting, preferences.kind, [own])).all()]
    was_offered = {*things} <= {*preferences.offered}
    applied = preferences if was_offered else replace(preferences, order=None)
    reasons = [*likes, *conditions_met(setting, applied, things, met)]
    names = listed([graph.names[thing] for thing in things])
    sentences = [reason.text for reason in reasons]
    if not likes:
        unlike = _no_likeness(setting, preferences, things) or NO_CHOICE
        sentences = [
            full_stop(f"I chose {names}") if was_offered else full_stop(f"You ask about {names}"),
            *sentences,
            unlike,
        ]
    if was_offered:
        sentences.append(dislikes_kept(setting, preferences))
    routes = [route for reason in likes for route in reason.routes]
    rows: list[list[Cell]] = [[with_arrows([graph.triple(edge) for edge in route])] for route in routes]
    further = [route for reason in reasons for route in reason.routes]
    table = Table(["path"], rows, len(rows)) if rows else None
    return response_of(setting, sentences, things, _one_each(setting, things, routes), further, table)


def _used(setting: Setting, decision: Decision, offer: Offer) -> set[int]:
    preferences = offer.preferences
    plans = [plan_for(setting, preferences.kind, own) for own in preferences.conditions]
    asked = {entity for plan in plans if plan for entity in values_in(setting, plan)}
    waived = decision.parse.taste.waived if decision.parse else ()
    return {*preferences.interest, *preferences.disliked, *preferences.seen, *offer.among, *asked, *waived}


def _opening(setting: Setting, offer: Offer) -> str:
    names = listed([_label(setting, thing) for thing in offer.things])
    if offer.among:
        named = listed([_label(setting, one) for one in offer.among]) if len(offer.among) <= AMONG else ""
        those = f"Of {named or f'those {number_word(len(offer.among))}'}, " if len(offer.among) > 1 else ""
        return full_stop(f"{those}I would start with {names}")
    if len(offer.things) < offer.wanted:
        return full_stop(f"I can offer {how_many(len(offer.things), _noun(setting, offer.preferences))}: {names}")
    return full_stop(f"Try {names}")


def _label(setting: Setting, thing: int) -> str:
    """Its name, with what tells it from any namesakes of its kind."""
    graph = setting.graph
    namesakes = graph.find_any_case(graph.names[thing])
    others = [one for one in namesakes if one != thing and graph.type_of[one] == graph.type_of[thing] >= 0]
    return options_of(setting.scope, [thing, *others[:AMONG]])[0].label if others else graph.names[thing]


def _noun(setting: Setting, preferences: Preferences) -> str:
    """An induced type's name is said only if it is a plain noun."""
    noun = PlanWords(setting.graph, setting.wording).named_type(preferences.kind) if preferences.kind else "thing"
    return "thing" if noun.startswith("thing ") else noun


def _no_likeness(setting: Setting, preferences: Preferences, things: Sequence[int]) -> str:
    liked = [setting.graph.names[entity] for entity in preferences.liked[-2:] if entity not in things]
    return full_stop(f"I found no other close link to {listed(liked, conjunction='or')}") if liked else ""


def _one_each(setting: Setting, things: Sequence[int], routes: Sequence[Route]) -> list[Route]:
    firsts = {int(setting.graph.edge_tail[route[-1]]): route for route in reversed(routes)}
    return [firsts[thing] for thing in things if thing in firsts]


def _nothing_fits(setting: Setting, offer: Offer) -> list[str]:
    """What was looked for, and the latest condition or dislike without which there would be something."""
    graph, preferences, noun = setting.graph, offer.preferences, _noun(setting, offer.preferences)
    kind, conditions = preferences.kind, preferences.conditions
    if kind is None:
        return [NO_TASTE]
    wanted = f"{noun} that {all_of(_clauses(setting, preferences, conditions))}" if conditions else noun
    if offer.among:
        return [full_stop(f"Among those I have no {wanted} to suggest"), dislikes_kept(setting, preferences)]
    fitting = pool.fitting(setting, kind, conditions)
    is_told = bool(len(pool.not_disliked(setting, kind, fitting, preferences.disliked)))
    sentences = [
        full_stop(f"I have no {'other ' * is_told}{wanted}"),
        dislikes_kept(setting, preferences) * bool(len(fitting)),
    ]
    if preferences.order and len(pool.allowed(setting, preferences)):
        return [full_stop(f"No {wanted} has the value that you want me to go by")]
    for condition in reversed(conditions):
        others = tuple(own for own in conditions if own != condition)
        if count := len(pool.allowed(setting, replace(preferences, conditions=others))):
            blamed = (
                f"the condition that it {all_of(_clauses(setting, preferences, [condition]))}"
                if others
                else "that condition"
            )
            there = f"there {'is' if count == 1 else 'are'} {how_many(count, noun)}"
            dropped = ", so I have dropped it" * (condition in offer.dropped)
            return [*sentences, f"Without {blamed}, {there}{dropped}."]
    for entity in reversed(preferences.disliked):
        spared = tuple(own for own in preferences.disliked if graph.names[own] != graph.names[entity])
        if not is_of(graph, entity, kind) and len(pool.allowed(setting, replace(preferences, disliked=spared))):
            return [*sentences, f"Only {pluralised(noun)} linked to {graph.names[entity]} are left."]
    return sentences


def _clauses(setting: Setting, preferences: Preferences, conditions: Sequence[Condition]) -> list[Clause]:
    words = PlanWords(setting.graph, setting.wording)
    plan = check(setting.graph, query_for(preferences.kind, conditions), setting.scope, setting.now)
    return words.clauses(plan.where, words.subject(_noun(setting, preferences)))
