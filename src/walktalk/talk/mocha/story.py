"""A reply as far as it has been written, and the fact that a reader would take each next name to state."""

from dataclasses import dataclass, replace

from walktalk.graph import Route
from walktalk.talk.mocha.candidates import Candidates

ENDS = (".", "!", "?")
_JOINERS = {(",",), ("and",), ("or",), (",", "and"), (",", "or"), ("as", "well", "as"), (",", "as", "well", "as")}


@dataclass(frozen=True)
class Story:
    topic: int | None  # the candidate that "it" or "he" means at first
    tokens: tuple[str | int, ...] = ()  # words, and candidates
    said: tuple[int, ...] = ()
    links: tuple[int | None, ...] = ()  # for each of `said`, the edge that it states
    earlier: int = 0  # how many of `said` are in finished sentences
    gap: tuple[str, ...] = ()  # the words since the last name or sentence

    def with_word(self, word: str) -> "Story":
        if word in ENDS:
            return replace(self, tokens=(*self.tokens, word), earlier=len(self.said), gap=())
        return replace(self, tokens=(*self.tokens, word), gap=(*self.gap, word))

    def with_name(self, candidate: int, link: int | None) -> "Story":
        tokens, said, links = (*self.tokens, candidate), (*self.said, candidate), (*self.links, link)
        return replace(self, tokens=tokens, said=said, links=links, gap=())

    @property
    def in_list(self) -> bool:
        return len(self.said) > self.earlier and self.gap in _JOINERS

    @property
    def trails_lone_name(self) -> bool:
        """Whether the sentence has one name, and words after it."""
        return len(self.said) == self.earlier + 1 and bool(self.gap)

    @property
    def sentence(self) -> tuple[str | int, ...]:
        """The tokens of the unfinished sentence."""
        return self.tokens[max((n for n, token in enumerate(self.tokens, 1) if token in ENDS), default=0) :]

    def aside(self, end: str) -> str | None:
        """The sentence that `end` would close, if it has no name."""
        return " ".join([*self.gap, end]) if end in ENDS and len(self.said) == self.earlier else None

    def readings(self, candidate: int, table: Candidates) -> list[int]:
        """The edges that naming a candidate here can state.

        A list goes on with its last name's head and relation. Otherwise the head is the latest name that has the
        relation at all: one of this sentence if it has any, or else of the reply so far, or else the topic.
        """
        if self.in_list:
            if (last := self.links[-1]) is None:
                return []
            edges = table.between.get((table.place[table.graph.head(last)], candidate), [])
            return [edge for edge in edges if table.relation(edge) == table.relation(last)]
        topic = () if self.topic is None else (self.topic,)
        heads = (self.said[self.earlier :] or (*topic, *self.said))[::-1]
        return [
            edge
            for at, head in enumerate(heads)
            for edge in table.between.get((head, candidate), [])
            if not any(table.relation(edge) in table.kinds[nearer] for nearer in heads[:at])
        ]

    def until_last_name(self) -> "Story":
        """This story, cut after the sentence that has its last name."""
        last = self.tokens.index(self.said[-1])
        return replace(
            self, tokens=self.tokens[: next(n for n, t in enumerate(self.tokens, 1) if n > last and t in ENDS)]
        )

    def steps(self) -> list["Story"]:
        """The story before its first token, and after each."""
        steps = [Story(self.topic)]
        for token in self.tokens:
            last = steps[-1]
            named = isinstance(token, int) and last.with_name(token, self.links[len(last.said)])
            steps.append(named or last.with_word(str(token)))
        return steps

    def evidence(self, table: Candidates) -> list[Route]:
        """The route to each name that is news, and each other fact that is stated."""
        routes: list[Route] = []
        for candidate, link in zip(self.said, self.links, strict=True):
            route = table.routes[candidate]
            if link is None:
                routes += [] if table.old[candidate] else [route]
            else:
                routes.append(route if route[-1:] == (link,) else (link,))
        return list(dict.fromkeys(routes))

    def text(self, table: Candidates) -> str:
        text, opens = "", True
        for token in self.tokens:
            if isinstance(token, int):
                name = table.graph.names[int(table.entities[token])]
                if text.lower().endswith((" a", " an")) and name[:1].isalpha():
                    text = text.removesuffix("n") + "n" * (name[0].lower() in "aeiou")
                text += " " + name
            elif not token[0].isalnum():
                text += "" if token == "." and text.endswith(ENDS) else token
            else:
                text += " " + (token[0].upper() + token[1:] if opens or token.partition("'")[0] == "i" else token)
            opens = token in ENDS
        return text.strip()
