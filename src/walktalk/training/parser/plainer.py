"""Forms rewritten, most of them from SQL, so that one meaning has one label."""

from collections.abc import Collection
from dataclasses import replace

from walktalk.understand.parser.catalog import Catalog
from walktalk.understand.parser.form import ITSELF, Clause, Form, Known, Label, Term, terms_in


def _is_join(clause: Clause) -> bool:
    return len(clause) == 1 and clause[0].comparison == "has" and not clause[0].negated


def as_groups(form: Form, catalog: Catalog) -> Form:
    """ "Stadiums that have concerts, each with its count" as "concerts, grouped by stadium"."""
    counted = {term.path[0] for _, term in terms_in(form) if term.each and term.path}
    if len(counted) != 1 or form.group or any(term.is_total for term in form.show):
        return form
    (back,) = counted
    links = [own for own in catalog.fields_of(back.targets[0]) if f"~{own.name}" == back.name] if back.targets else []
    if not links or not any(_is_join(clause) and clause[0].term.path == (back,) for clause in form.where):
        return form

    def moved(term: Term) -> Term:
        path = term.path[1:] if term.path[:1] == (back,) else (links[0], *term.path)
        return replace(term, path=path, each=False)

    clauses = {
        tuple(replace(test, term=moved(test.term)) for test in clause): clause[0].term.each
        for clause in form.where
        if not (_is_join(clause) and clause[0].term.path == (back,))
    }
    return replace(
        form,
        start=back.targets[0],
        where=tuple(clause for clause, aggregated in clauses.items() if not aggregated),
        group=(Term((links[0],)),),
        having=tuple(clause for clause, aggregated in clauses.items() if aggregated),
        order=tuple((moved(term), descending) for term, descending in form.order),
        show=tuple(map(moved, form.show or (Term(),))),
    )


def by_link(form: Form) -> Form:
    """Grouping by a foreign key, or counting its values, is about the things that it refers to."""

    def linked(term: Term) -> Term:
        keyed = len(term.path) > 1 and term.field and term.field.about and not term.field.about.walked
        return replace(term, path=term.path[:-1]) if keyed else term

    show = tuple(linked(term) if term.aggregate == "count" else term for term in form.show)
    return replace(form, group=tuple(map(linked, form.group)), show=show)


def without_joins(form: Form) -> Form:
    """SQL's join leaves out the things with nothing to join, which a question that only shows or ranks does not ask."""
    paths = [term.path for _, term in terms_in(replace(form, where=()))]
    paths += [test.term.path for clause in form.where if not _is_join(clause) for test in clause if test.term.each]
    needed = (c for c in form.where if not _is_join(c) or all(path[:1] != c[0].term.path[:1] for path in paths))
    return replace(form, where=tuple(needed))


def without_keys(form: Form, unasked: Collection[int]) -> Form:
    """Where SQL shows an identifier that the question does not ask for, the thing itself is meant."""

    def plain(term: Term) -> Term:
        is_key = term.field and term.field.number in unasked and term.aggregate in ("", "count")
        return replace(term, path=term.path[:-1]) if is_key else term

    return replace(form, show=tuple(dict.fromkeys(map(plain, form.show))), group=tuple(map(plain, form.group)))


def there_and_back(form: Form, label: Label) -> Form:
    """A column of the others that share something with X, as one path from X. `without_return` undoes this."""
    if (
        label.again
        or len(form.where) != 2
        or len(form.show) != 1
        or form != Form(form.start, form.where, show=form.show)
    ):
        return form
    (shared, *more), (other, *others), shown = *form.where, form.show[0]
    path = shared.term.path
    if more or others or shown != Term(shown.path) or len(path) != 2 or not path[0].is_reverse_of(path[1]):
        return form
    if other != replace(shared, term=ITSELF, comparison="is_not") or not isinstance(other.operands[0], Known):
        return form
    return Form(form.start, ((replace(shared, term=ITSELF),),), show=(Term((*path, *shown.path)),))
