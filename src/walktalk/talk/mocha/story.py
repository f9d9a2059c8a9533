"""A reply as far as it has been written, and the fact that a reader would take each next name to state."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from walktalk.graph import Route
from walktalk.talk.english import lexicon
from walktalk.talk.mocha.candidates import Candidates

ENDS = (".", "!", "?")
_JOINERS = {(",",), ("and",), ("or",), (",", "and"), (",", "or"), ("as", "well", "as"), (",", "as", "well", "as")}
_AUXILIARIES = lexicon.BE | lexicon.MODALS | {"do", "does", "have", "has"}
_OPENERS = _AUXILIARIES | {"how", "what", "which", "who"}
_SUBJECTS = {"you", "it", "he", "she", "they", "that"}


class Story(NamedTuple):
    """It keeps count of what the rules ask about, so that they need not read its tokens again for each next one."""

    topic: int | None  # the candidate that "it" or "he" means at first
    tokens: tuple[str | int, ...] = ()  # words, and candidates
    said: tuple[int, ...] = ()
    links: tuple[int | None, ...] = ()  # for each of `said`, the edge that it states
    earlier: int = 0  # how many of `said` are in finished sentences
    gap: tuple[str, ...] = ()  # the words since the last name or sentence
    sentences: int = 0  # finished ones
    asks: bool = False  # the unfinished sentence has a question's word order

    def with_word(self, word: str) -> "Story":
        topic, tokens, said, links, earlier, gap, sentences, _ = self
        if word in ENDS:
            return Story(topic, (*tokens, word), said, links, len(said), (), sentences + 1, False)
        return Story(topic, (*tokens, word), said, links, earlier, (*gap, word), sentences, self.asks_with(word))

    def with_name(self, candidate: int, link: int | None) -> "Story":
        topic, tokens, said, links, earlier, _, sentences, asks = self
        return Story(topic, (*tokens, candidate), (*said, candidate), (*links, link), earlier, (), sentences, asks)

    def with_token(self, token: str | int, link: int | None) -> "Story":
        return self.with_name(token, link) if isinstance(token, int) else self.with_word(token)

    def asks_with(self, word: str) -> bool:
        """Whether the sentence, with one more word, has a question's word order from its start or after a comma.

        >>> named = Story(None).with_name(0, None)
        >>> Story(None).asks_with("have"), named.with_word(",").with_word("did").asks_with("it")
        (True, True)
        >>> named.asks_with("did"), named.with_word("did").asks_with("it")
        (False, False)
        """
        if self.asks:
            return True
        if not self.gap:
            return word in _OPENERS and len(self.said) == self.earlier
        return word in _SUBJECTS and self.gap[-1] in _AUXILIARIES and (word == "you" or self.gap[-2:-1] == (",",))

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

    def readings(self, table: Candidates) -> Mapping[int, Sequence[int]]:
        """The edges that naming each candidate here can state, if there are any.

        A list goes on with its last name's head and relation. Otherwise the head is the latest name that has the
        relation at all: one of this sentence if it has any, or else of the reply so far, or else the topic.
        """
        if self.in_list:
            return {} if (last := self.links[-1]) is None else table.siblings(last)
        topic = () if self.topic is None else (self.topic,)
        return table.reached(self.said[self.earlier :] or (*topic, *self.said))

    def until_last_name(self) -> "Story":
        """This story, cut after the sentence that has its last name."""
        return next(step for step in self.steps() if step.earlier == len(self.said))

    def steps(self) -> list["Story"]:
        """The story before its first token, and after each."""
        steps, links = [Story(self.topic)], iter(self.links)
        for token in self.tokens:
            steps.append(steps[-1].with_token(token, next(links) if isinstance(token, int) else None))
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
