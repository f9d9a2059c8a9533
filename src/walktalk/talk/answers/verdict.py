"""The sentence for a yes or no, with the facts that show it."""

from collections import Counter, defaultdict

from walktalk.graph.graph import REVERSE
from walktalk.graph.labels import spoken
from walktalk.query.plan import Compare, aggregates_in
from walktalk.talk.answers.cells import shortened
from walktalk.talk.answers.listing import Listing
from walktalk.talk.answers.phrase import full_stop, joined, number_word
from walktalk.talk.answers.traits import names_one
from walktalk.talk.english.wording import listed

FACTS = 4  # sentences of facts that may follow the answer


class YesOrNo(Listing):
    def sentences(self) -> list[str]:
        plan, result = self.plan, self.result
        if result.verdict is None:
            return [f"The graph doesn't say whether {self.question(plan)}"]
        if not result.verdict and not result.matched:
            return [f"No. {self.none()}", f"So it is not true that {self.question(plan)}"]
        across = any(aggregate.over is None for aggregate in aggregates_in(plan.ask))
        if across or (names_one(plan) and plan.where is None):
            said = f"Yes, {self.question(plan)}" if result.verdict else f"No, {self._denial(across)}"
            return [said] if across or self._states_its_fact() else self._with_facts(said)
        things = self.counted(result.matched, definite=True)
        if not result.verdict and result.matched > 1:
            return [f"No, none of {things} {self.asked(plan, many=False)}"]
        if result.matched == 1 and len(result.entities) == 1:
            name, thing = self.graph.names[int(result.entities[0])], self.things(plan, many=False).closed
            opening = "Yes," if result.verdict else "No, it is not true that"
            which = "" if names_one(plan) else f", {shortened(name)},"
            return self._with_facts(f"{opening} {thing}{which} {self.asked(plan, many=False)}")
        if not (count := len(result.entities)) or not result.verdict:
            return [f"{'Yes, it is' if result.verdict else 'No, it is not'} true that {self.question(plan)}"]
        names = [shortened(self.graph.names[entity]) for entity in result.entities[: self.shown_of(count)].tolist()]
        asked = self.asked(plan, many=count > 1)
        least = "at least " * bool(result.undecided)
        return [f"Yes, {least}{number_word(count)} of {things} {asked}: {listed(names, count - len(names))}"]

    def _states_its_fact(self) -> bool:
        """Whether the answer is a yes to one fact, such as "Is Ann's city Leeds?", which it would only repeat."""
        test, evidence = self.plan.ask, self.result.evidence
        if not self.result.verdict or not isinstance(test, Compare) or test.operator != "is":
            return False
        one_fact = len(evidence.edges) + len(evidence.details) == 1
        return one_fact and len(test.operands) == 1 and test.value.kind != "date"

    def _denial(self, across: bool) -> str:
        if not across:
            denied = self.clauses(self.plan.ask, self.named(self.plan), negative=True)
            if not any(clause.statement.compound for clause in denied):
                return str(joined([clause.statement for clause in denied], "and"))
        return f"it is not true that {self.question(self.plan)}"

    def _with_facts(self, answer: str) -> list[str]:
        """The answer, and those facts of the evidence that say more than it does."""
        graph, evidence = self.graph, self.result.evidence
        qualifiers: dict[int | None, list[str]] = defaultdict(list)
        for detail in evidence.details:
            qualifiers[detail.edge].append(f"{spoken(detail.name)}: {shortened(detail.text)}")
        tails: dict[tuple[str, str], list[str]] = defaultdict(list)
        subjects = {entity for given in self.plan.entities for entity in given.entities}
        shared = Counter((graph.edge_tail[edge], graph.edge_relation[edge]) for edge in evidence.edges)
        for edge in evidence.edges:
            head, relation, tail = graph.triple(edge)
            end = int(graph.edge_tail[edge])
            if end in subjects and shared[end, graph.edge_relation[edge]] > 1:  # one sentence for all her films
                head, relation, tail = tail, REVERSE + relation, head
            beside = f" ({', '.join(qualifiers[edge])})" if edge in qualifiers else ""
            tails[head, relation].append(shortened(tail) + beside)
        for detail in evidence.details:
            if detail.edge is None:
                tails[graph.names[detail.entity], detail.name].append(shortened(detail.text))
        facts = []
        for (head, relation), ends in tails.items():
            named = ends[: self.shown_of(len(ends))]
            facts.append(self.wording.say([[(head, relation, end)] for end in named], more=len(ends) - len(named)))
        facts = [fact for fact in dict.fromkeys(facts) if fact.removesuffix(".").casefold() not in answer.casefold()]
        return [answer, *map(full_stop, facts[:FACTS])]
