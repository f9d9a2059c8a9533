"""Sentences about one named thing, which read as the plain talker's do."""

from dataclasses import replace

from walktalk.graph.graph import REVERSE
from walktalk.query.plan import Compare, Constant, Expression, Follow, Hop
from walktalk.talk.answers.cells import shortened, truth_of
from walktalk.talk.answers.listing import Listing, upper_first_word
from walktalk.talk.answers.phrase import Phrase, pluralised, upper_first
from walktalk.talk.answers.traits import is_plain_count, is_several, names_one, qualifier_of_condition
from walktalk.talk.english.wording import listed


class LookUp(Listing):
    def look_up(self) -> list[str] | None:
        """A sentence for each value of one named thing, unless several values belong together row by row."""
        plan = self.plan
        if sum(map(is_several, self.values(self.others))) > 1 or self.result.total > len(self.result.rows):
            return None
        return [self._value_of(at, plan.show[at]) for at in self.others]

    def _value_of(self, at: int, value: Expression) -> str:
        named, rows = self.named(self.plan), self.result.rows
        known = [row for row in range(len(rows)) if rows[row][at] is not None]
        different = {(rows[row][at], self.result.cell_entities[row][at]): row for row in known}
        what = self.value(value, named)
        if not different:
            return f"The graph doesn't give {what}"
        shown = [self.cell(row, at) for row in list(different.values())[: self.shown_of(len(different))]]
        more = len(different) - len(shown)
        if isinstance(value, Follow) and (hop := _only_step(value.hops)) is not None:
            true, own = truth_of(rows[known[0]][at], value), self.wording.override(hop.name) is not None
            if true is not None and len(different) == 1 and not own:
                test = Compare(value, "is", (Constant(true, "truth", true, true),))
                return upper_first_word(str(self.clauses(test, named)[0].statement), named)
            # The user's own sentence has its own unit, so it takes the bare cells.
            ends = [str(rows[row][at]) for row in list(different.values())[: len(shown)]] if own else shown
            if (own or not value.unit) and (said := self._stated(hop, ends, more)):
                return said
        if is_plain_count(value) and isinstance(count := rows[0][at], int) and count:
            test = Compare(value, "is", (Constant(count, "number"),))
            return upper_first_word(str(self.clauses(test, named)[0].statement), named).replace(" exactly ", " ", 1)
        if isinstance(value, Follow):
            what = self.reached(value.hops, named, many=len(different) > 1)
        if qualifier_of_condition(value, self.plan):
            many = len(different) > 1
            what = Phrase(f"the {pluralised(self.heading(value, self.plan), many)}", many=many)
        shown = shown if len(different) == 1 else list(map(shortened, shown))
        return f"{upper_first(str(what))} {'are' if what.many else 'is'} {listed(shown, more)}"

    def _stated(self, hop: Hop, ends: list[str], more: int) -> str | None:
        """Facts of the named thing as the talker says them, where that is a verb or the user's own wording."""
        words, own = self.relation(hop), self.wording.override(hop.name) is not None
        sure = not hop.backwards if words.is_noun else words.verb is not None or hop.kind == "text"
        sure = sure and not (words.is_noun and words.is_unread)
        if not (sure or own) or len(set(ends)) < len(ends):
            return None
        start = self.graph.names[self.plan.entities[0].entities[0]]
        return self.wording.say([[(start, REVERSE * hop.backwards + hop.name, end)] for end in ends], more=more)

    def one_step(self) -> str | None:
        """ "Hayao Miyazaki directed Ponyo and 10 more", for one step from one thing."""
        plan, total = self.plan, self.result.total
        hop = _only_step(plan.path)
        if hop is None or hop.kind == "truth" or hop.unit or self.others:
            return None
        if plan.where is not None or plan.of is not None or not names_one(replace(plan, path=())):
            return None
        shown = range(self.shown_of(total))
        return self._stated(hop, [self.cell(row, self.keys[0]) for row in shown], total - len(shown))


def _only_step(hops: tuple[Hop, ...]) -> Hop | None:
    """The step of a path that has one, with no condition on it."""
    plain = len(hops) == 1 and not (hops[0].where or hops[0].of or hops[0].repeat or hops[0].qualifier)
    return hops[0] if plain else None
