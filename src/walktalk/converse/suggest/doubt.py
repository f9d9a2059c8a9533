"""The benefit of the doubt. A suggestion or a link is true as it stands and says what it went by, so it needs less
confidence than an answer does, and least of all when the last turn was a suggestion too."""

from dataclasses import replace

from walktalk.converse.decide import OPEN, RELATING, Context, Decision
from walktalk.talk.answers.traits import is_itself
from walktalk.understand.parse import Parse

OPENING = 0.35  # the confidence, of all such readings together, that is needed out of the blue,
GOING_ON = 0.2  # and while suggestions are under way
FRAGMENT = 0.02  # for a message that would else list things of the wanted kind. A whole question comes nowhere near it


def with_benefit_of_doubt(context: Context, decision: Decision) -> Decision:
    """A message that would be declined as unclear takes its likeliest reading as a turn of suggestions. Once those
    have begun, so does one that may as well be a wish as a request for a list."""
    if decision.parse is not None and decision.parse.intent not in ("missing", "unsupported"):
        least = FRAGMENT if context.is_steering else GOING_ON
        wish = next((own for own in decision.parses if own.intent == "suggestion" and own.confidence >= least), None)
        is_list = context.preferences.asked and not decision.skip and _lists(context, decision.parse)
        return replace(decision, parse=wish) if wish and is_list else decision
    if decision.choice is not None and decision.choice.name:
        return decision
    if context.is_steering:
        readings = [own for parse in decision.parses if (own := _going_on(context, parse))]
        least = GOING_ON
    else:
        readings = [parse for parse in decision.parses if parse.intent in ("suggestion", *RELATING)]
        least = max([OPENING, *(parse.confidence for parse in decision.parses if parse.intent == "question")])
    if sum(parse.confidence for parse in readings) < least:
        return decision
    return replace(decision, parse=readings[0], choice=None)


def _going_on(context: Context, parse: Parse) -> Parse | None:
    """A question that only lists things of the wanted kind says what is wanted: "from the 90s"."""
    if parse.intent in (*OPEN, *RELATING):
        return parse
    if parse.intent == "more":
        return Parse("suggestion", parse.confidence)
    return replace(parse, intent="suggestion") if _lists(context, parse) else None


def _lists(context: Context, parse: Parse) -> bool:
    if parse.result is None or parse.intent != "question":
        return False
    plan = parse.result.plan
    is_plain = plan.shape == "things" and all(map(is_itself, plan.show)) and not (plan.entities or plan.offset)
    return is_plain and plan.of == context.preferences.kind
