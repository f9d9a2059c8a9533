"""The form that gives a turn's cells and best accounts for its words, if one stands out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, permutations

from walktalk.training.parser.draft import Draft, quoted
from walktalk.training.parser.sqa import filters
from walktalk.training.parser.sqa.cues import HIGH, LOW, PLACE, STOP, Question, stem
from walktalk.training.parser.sqa.filters import Filter
from walktalk.training.parser.sqa.sheet import Heading, Rows, tokens

MARGIN = 0.25  # by which the best form must beat one that means something else
MOST_FILTERS = 40


@dataclass(frozen=True)
class Answer:
    rows: Rows
    shown: tuple[Heading, ...]
    start: Draft | None = None  # how the next turn speaks of these rows, if it can
    topics: tuple[Heading, ...] = ()  # the columns that the conversation has shown, the latest first
    pair: Rows = frozenset()  # its one row with the one of the turn before, which "those two" are


@dataclass(frozen=True)
class Ranking:
    heading: Heading
    high: bool
    limit: str
    score: float
    words: frozenset[str]


@dataclass(frozen=True)
class Candidate:
    draft: Draft
    score: float
    meaning: tuple[object, ...]  # equal for forms that differ only in manner


class Search:
    def __init__(self, question: Question, wanted: Answer, last: Answer | None) -> None:
        self.question, self.sheet, self.wanted, self.last = question, question.sheet, wanted, last
        self.mentions = filters.mentions(question)
        self.in_cells = {word for own in self.mentions if own.whole or len(own.words) > 1 for word in own.words}
        self.extremes = [word for word in question.extremes if word not in self.in_cells]

    def best(self) -> Draft | None:
        if not self._shows_what_is_asked():
            return None
        found = sorted(self._candidates(), key=lambda own: -own.score)
        rivals = [own for own in found if own.meaning != found[0].meaning]
        return found[0].draft if found and not (rivals and rivals[0].score > found[0].score - MARGIN) else None

    def _shows_what_is_asked(self) -> bool:
        question, shown = self.question, self.wanted.shown
        if len(shown) > 1:
            return len(shown) < 4 and all(question.names(own) or own.is_name for own in shown)
        if question.has("how many") and shown[0].kind != "number" and not question.names(shown[0]):
            return False
        asked = re.search(r"\b(?:what|which)(?: (?:is|are|was|were)?(?: ?all)?(?: ?of)? ?the)? (\w+)", question.lower)
        labels = (own for own in self.sheet.headings if asked and [*map(stem, tokens(own.label))] == [stem(asked[1])])
        named = next(labels, shown[0])
        return named is shown[0] or bool(question.names(shown[0]))

    def _support(self, heading: Heading, cue: str = "") -> float:
        """How much speaks for the column being the one that is tested or ordered by."""
        topics = self.last.topics if self.last else ()
        context = 0.7 if heading in topics[:1] else 0.4 * (heading in topics)
        return self.question.names(heading) + context + 0.6 * bool(cue and self.question.implies(cue, heading))

    def _starts(self) -> Iterator[tuple[Draft, Rows, float]]:
        last, refers = self.last, self.question.refers
        if last and last.start:
            yield last.start, last.rows, 0.3 if refers else -0.3
        if last and len(last.pair) == 2 and self.extremes and (refers or self.question.has("two|both")):
            names = (quoted(self.sheet.catalog.graph.names[row]) for row in sorted(last.pair))
            yield Draft(" ".join([self.sheet.start, *names])), last.pair, 0.3
        if not (last and refers) or last.rows == self.sheet.rows:
            yield Draft(self.sheet.start), self.sheet.rows, 0
        elif not self.question.has("those|these|them|the two"):  # the pronoun may be for something in this question
            yield Draft(self.sheet.start), self.sheet.rows, -0.5

    def _filters(self) -> list[Filter]:
        question, wanted = self.question, self.wanted.rows
        found = [
            *filters.by_cells(question, self.mentions),
            *filters.by_numbers(question),
            *filters.by_presence(question),
            *filters.by_named_row(question, self.mentions),
        ]
        if self.last and self.last.start == Draft("THOSE") and question.has("else|other|another"):
            others = self.sheet.rows - self.last.rows
            found.append(Filter("SELF != THOSE", others, self.sheet.names, frozenset(["else"]), negative=True))
        useful = (own for own in found if wanted <= own.rows != self.sheet.rows)
        supported = (own for own in useful if own.sure or self._support(own.heading, own.cue))
        return list(dict.fromkeys(supported))[:MOST_FILTERS]

    def _rankings(self, rows: Rows) -> Iterator[Ranking]:
        """The orders and limits that leave the wanted rows of these."""
        question, wanted = self.question, self.wanted.rows
        cuts = [("LIMIT 1", 0, 1, frozenset[str]())]
        for literal in question.literals:
            number, words = int(literal.number or 0), frozenset(tokens(question.text[literal.start : literal.end]))
            if literal.kind == "ordinal" and number > 1:
                cuts.append((f"NTH {number}", number - 1, number, words))
            elif literal.kind == "number" and 1 < number == len(wanted):
                cuts.append((f"LIMIT {number}", 0, number, words))
        for cue in self.extremes if wanted < rows else ():
            for heading in self.sheet.headings:
                values = {row: heading.numbers[row] for row in rows if row in heading.numbers}
                if len(values) < 2 or not (support := self._support(heading, cue)):
                    continue
                following = re.search(rf"\b{cue} (\w+)", question.lower)
                meant = [
                    own
                    for own in self.sheet.headings
                    if following and stem(following[1]) in map(stem, tokens(own.label))
                ]
                if meant and heading not in meant and self.sheet.names not in meant:
                    continue
                high, low = re.fullmatch(HIGH, cue), re.fullmatch(LOW, cue)
                placed = re.search(PLACE, heading.label) or re.search("rank|position", heading.label)
                if cue in ("first", "last"):
                    directions: tuple[bool, ...] = (cue == "last",) if question.implies(cue, heading) else ()
                else:
                    directions = (bool(high),) if (high or low) and not placed else (True, False)
                for descending in directions:
                    ordered = sorted(values.values(), reverse=descending)
                    for limit, first, stop, words in cuts:
                        if wanted == {row for row, value in values.items() if value in ordered[first:stop]}:
                            yield Ranking(heading, descending, limit, support, words | {cue})

    def _candidates(self) -> Iterator[Candidate]:
        usable = self._filters()
        pairs = [pair for pair in combinations(usable, 2) if pair[0].words.isdisjoint(pair[1].words)]
        for start, rows, bonus in self._starts():
            for chosen in [(), *((own,) for own in usable), *pairs]:
                if not chosen and bonus == -0.5:
                    continue
                kept = rows.intersection(*(own.rows for own in chosen))
                if any("CONTAINS" in a.form and kept == rows & b.rows for a, b in permutations(chosen, 2)):
                    continue  # a stray word that happens to be in the cell
                filled = kept & self.wanted.shown[0].filled if not chosen else kept
                rankings = [None] if self.wanted.rows in (kept, filled) else list(self._rankings(kept))
                for ranking in rankings:
                    if self._accounts_for_words(chosen, ranking, rows):
                        yield self._candidate(start, bonus, chosen, ranking)

    def _accounts_for_words(self, chosen: tuple[Filter, ...], ranking: Ranking | None, rows: Rows) -> bool:
        question = self.question
        used = frozenset().union(*(own.words for own in chosen), ranking.words if ranking else ())
        if ranking and any(own.then or not own.words.isdisjoint(ranking.words) for own in chosen):
            return False
        if not ranking and set(self.extremes) - used - {own.cue for own in chosen}:
            return False
        said = " ".join(word for word in question.words if word not in self.in_cells | question.heading_words)
        denies = question.denies and re.search(r"\b(not?|never|t|besides?|except|excluding|aside|without)\b", said)
        if denies and not any(own.negative for own in chosen):
            return False
        compares = re.search(r"\b(than|same|before|after|between \d|at least|(over|under|above|below) \d)", said)
        if compares and not any(own.compares or own.negative for own in chosen):
            return False
        # With nothing to narrow them, the rows of the last turn may be right only by chance.
        if not chosen and not ranking and rows != self.sheet.rows:
            elliptic = len(self.wanted.shown) > 1 or (self.last and self.wanted.shown != self.last.shown)
            numbered = any(not own.days for own in question.literals) and not re.search(
                r"\d", self.wanted.shown[0].label
            )
            elliptic = elliptic and not numbered and (question.refers or len(question.words) < 8)
            elliptic = elliptic and (
                self.wanted.shown != (self.sheet.names,) or len(rows) > 1 or not question.has("they")
            )
            return bool(elliptic and not any(own.whole for own in self.mentions) and not question.has("which of"))
        return bool(chosen or ranking) or not question.has("which of (those|these|them)")

    def _candidate(self, start: Draft, bonus: float, chosen: tuple[Filter, ...], ranking: Ranking | None) -> Candidate:
        words = self.question.words
        chosen = tuple(
            sorted(chosen, key=lambda own: min((words.index(w) for w in own.words if w in words), default=99))
        )
        score, draft = bonus, start
        for own in chosen:
            whole = any(m.whole and m.heading is own.heading and own.words >= set(m.words) for m in self.mentions)
            score += min(len(own.words - STOP), 4) * 0.5 + 0.5 * whole + 0.6 * self._support(own.heading, own.cue) - 0.4
            score += 0.3 * bool(own.names) - 0.3 * ("CONTAINS" in own.form)
            if own.names and not any(other.names for other in chosen if other is not own):
                draft = replace(draft, start=" ".join([self.sheet.start, *map(quoted, own.names)]))
            else:
                draft = replace(draft, where=(*draft.where, own.form))
            if own.then:
                draft = replace(draft, order=own.then, limit="LIMIT 1")
        shown = self.wanted.shown
        draft = replace(draft, show=() if shown == (self.sheet.names,) else tuple(own.step for own in shown))
        if ranking:
            score += 0.6 * ranking.score - 0.2 + 0.5 * (ranking.limit != "LIMIT 1")
            amount = re.search(r"\bwhat (is|was) the\b", self.question.lower) and ranking.heading.kind == "number"
            if amount and shown == (ranking.heading,) and ranking.limit == "LIMIT 1":
                draft = replace(draft, show=(f"{'MAX' if ranking.high else 'MIN'}({ranking.heading.step})",))
            else:
                draft = replace(draft, order=ranking.heading.step + " DESC" * ranking.high, limit=ranking.limit)
        tested = {own.heading for own in chosen} | ({ranking.heading} if ranking else set())
        return Candidate(draft, score, (frozenset(tested),))
