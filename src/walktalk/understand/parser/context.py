"""What the earlier turns leave for a follow-up: the last form, and the things and values that can be referred to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from walktalk.errors import WalktalkError
from walktalk.text.everyday import PRONOUNS
from walktalk.text.words import words
from walktalk.understand.parse import Exchange, is_about_offer
from walktalk.understand.parser.catalog import Catalog
from walktalk.understand.parser.form import Form, Known, NoForm
from walktalk.understand.parser.from_query import form_of
from walktalk.understand.parser.referents import answer_of, names_in, things_of

TURNS = 3  # answered ones that can be referred to
MOST_REFERENTS = 8


@dataclass
class Referent:
    known: Known
    back: int  # 0 for the last turn that had a query
    roles: set[str]  # "things", "answer", "name"; each with the turn, as in "things0"


@dataclass(frozen=True)
class Context:
    text: str = ""  # the message before this one
    declined: bool = False  # that message had no query
    form: Form | None = None  # of the last turn that had one
    rows: int = 0  # of that turn
    referents: tuple[Referent, ...] = ()
    suggested: bool = False  # the last turn's things were offered
    offered: tuple[str, ...] = ()  # the types of what was last offered, whatever has been asked since


def context_of(history: Sequence[Exchange], catalog: Catalog, named: Callable[[str], list[Known]]) -> Context:
    """After a message with no answer, only single things are still clear: those it named, or was going on about."""
    if not history:
        return Context()
    offers = [one.result.entities[:1].tolist() for one in history if one.suggested and one.result]
    offered = catalog.types_of(offers[-1]) if offers else ()
    last, context = history[-1], replace(_of_answers(history, catalog), offered=offered)
    if last.query:
        return replace(context, text=last.text, suggested=is_about_offer(history))
    referents = [Referent(known, 0, {"things0", "name0"}) for known in named(last.text)[:2]]
    if not referents and not PRONOUNS.isdisjoint(words(last.text)):
        referents = [one for one in context.referents if len(one.known.entities) == 1]
    return Context(last.text, True, referents=tuple(referents), offered=offered)


def _of_answers(history: Sequence[Exchange], catalog: Catalog) -> Context:
    answered = [(one.query, one.result) for one in history if one.query and one.result][-TURNS:]
    referents: dict[object, Referent] = {}
    forms: list[Form | None] = []
    for back, (query, result) in enumerate(reversed(answered)):
        try:
            form = form_of(query.to_json(), catalog)
        except (NoForm, WalktalkError):
            forms.append(None)
            found = [("things", Known(tuple(result.entities.tolist())))]
        else:
            forms.append(form)
            found = [("things", things_of(form, result, catalog))]
            found += [("answer", answer_of(form, result, catalog))]
            found += [("name", known) for known in names_in(form)[:3] if known.entities]
        for role, known in found:
            if known.entities or known.cells:
                referent = referents.setdefault(identity(known), Referent(known, back, set()))
                referent.roles.add(f"{role}{back}")
    rows = answered[-1][1].total if answered else 0
    return Context("", False, next(iter(forms), None), rows, tuple(referents.values())[:MOST_REFERENTS])


def identity(known: Known) -> frozenset[object]:
    return frozenset(known.entities or map(str, known.cells))
