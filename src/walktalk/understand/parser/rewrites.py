"""Forms put as they are meant, where the plain reading of their paths says something else."""

from dataclasses import replace

from walktalk.graph.nouns import is_symmetric
from walktalk.understand.parser.catalog import Catalog
from walktalk.understand.parser.form import ITSELF, Form, Known, Term


def without_return(form: Form) -> Form:
    """A path that goes out and straight back is about the others: X's co-stars, or its director's other films."""
    named, path = form.where[0] if len(form.where) == 1 else (), form.show[0].path if len(form.show) == 1 else ()
    if len(named) != 1 or (named[0].term, named[0].comparison) != (ITSELF, "is") or len(path) < 2:
        return form
    out, back = path[:2]
    if form.order or form.show[0].each or form.show[0].repeat or not out.is_reverse_of(back):
        return form
    if set(back.targets).isdisjoint(out.owners):
        return form
    others = (replace(named[0], term=Term((out, back))),), (replace(named[0], comparison="is_not"),)
    return replace(form, where=others, show=(replace(form.show[0], path=path[2:]),))


def turned(form: Form, catalog: Catalog) -> Form | None:
    """A look-up of a fact that holds both ways, such as a marriage, from the other end: it may be stored either way."""
    path = form.show[0].path if len(form.show) == 1 else ()
    if len(path) != 1 or not path[0].targets or not is_symmetric(path[0].label):
        return None
    reverse = [link for link in catalog.fields_of(form.start) if link.is_reverse_of(path[0])]
    return replace(form, show=(replace(form.show[0], path=(reverse[0],)),)) if reverse else None


def about_the_counted(form: Form, catalog: Catalog) -> Form:
    """ "How many films has X made?" is about the films, so that "which ones?" can follow."""
    count = form.show[0] if len(form.show) == 1 and form == Form(form.start, form.where[:1], show=form.show) else ITSELF
    named = form.where[0] if form.where else ()
    if count.aggregate != "count" or len(count.path) != 1 or count.repeat or len(count.path[0].targets) != 1:
        return form
    kind = count.path[0].targets[0]
    back = [link for link in catalog.fields_of(kind) if link.is_reverse_of(count.path[0])]
    if len(named) != 1 or (named[0].term, named[0].comparison) != (ITSELF, "is") or len(back) != 1:
        return form
    if count.each and not (isinstance(one := named[0].operands[0], Known) and len(one.entities) == 1):
        return form
    return Form(catalog.whole_of(kind), ((replace(named[0], term=Term((back[0],))),),), show=(Term(aggregate="count"),))
