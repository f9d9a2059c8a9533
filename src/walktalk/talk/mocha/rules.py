"""What a reply may say next, whatever the network would like."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import dropwhile, pairwise

from walktalk.graph.relations import inverse, is_backwards, is_forwards
from walktalk.talk.english import lexicon
from walktalk.talk.english.roots import root, roots
from walktalk.talk.mocha.candidates import Candidates
from walktalk.talk.mocha.cues import Cues, frame_after, frame_before
from walktalk.talk.mocha.story import ENDS, Story
from walktalk.text.everyday import FUNCTION
from walktalk.text.words import words

_POINTING = ("this", "that", "these", "those")
_SINGULAR, _PLURAL = ("it", "one", "this", "that"), ("them", "these", "those", "either", "both")
_AUXILIARIES = lexicon.BE | lexicon.MODALS | {"do", "does", "have", "has"}
_OPENERS = _AUXILIARIES | {"how", "what", "which", "who"}
_SUBJECTS = {"you", "it", "he", "she", "they", "that"}
MOST_SENTENCES = 3
MOST_NEWS = 2  # new entities in a reply, unless the question needs more


@dataclass(frozen=True)
class Goal:
    topic: int | None
    answers: Sequence[int]  # candidates
    needed: int  # how many of them a reply must name
    banned: Sequence[int]  # words that this turn cannot use
    only_first: Sequence[int]  # and words that it can use only before the first name
    beside: Collection[int] = ()  # edges that join what an answer's fact joins, but by a relation that was not asked

    def progress(self, story: Story) -> int:
        return sum(candidate in self.answers for candidate in story.said)


@dataclass(frozen=True)
class Rules:
    table: Candidates
    cues: Cues
    goal: Goal

    def may_name(self, story: Story, candidate: int, edge: int | None) -> bool:
        """Whether a candidate may come next, stating `edge`."""
        table, goal, gap = self.table, self.goal, story.gap
        news = sum(not table.old[name] for name in story.said)
        if (
            candidate in story.said
            or edge in goal.beside
            or (not table.old[candidate] and news >= max(MOST_NEWS, goal.needed))
            or (story.tokens and isinstance(story.tokens[-1], int))
        ):
            return False
        if _asks(story.sentence) and (candidate in goal.answers or not table.old[candidate]):
            return False  # "Do you like Indie film?" tells nothing
        if gap[-1:] == ("the",) and (edge is None or not self._takes_article(candidate)):
            return False
        if gap[-2:-1] in (("is",), ("are",)) and gap[-1].endswith("ing"):
            return False  # a fact is not in progress
        relation, wanted = table.relation(edge), candidate == goal.topic or candidate in goal.answers
        if edge is None:  # it may open a sentence, after words that state nothing
            opens = len(story.said) == story.earlier
            return opens and (wanted or table.old[candidate]) and self.cues.support(gap, relation) == 1
        if table.old[candidate] and not wanted:
            return False  # that has been said
        return story.in_list or (
            self.cues.support(gap, relation) > 0 and self.cues.proven(frame_before(story), relation)
        )

    def may_follow(self, story: Story, word: str) -> bool:
        """Whether a word may come next."""
        tokens = story.tokens
        if sum(token in ENDS for token in tokens) >= MOST_SENTENCES:
            return False
        if tokens and (tokens[-1] == word or (tokens[-1], word) in pairwise(tokens)):
            return False
        if not self._may_ask(story, word):
            return False
        follows_the = tokens[-2:-1] == ("the",) and isinstance(tokens[-1], int)
        if follows_the and self._is_subject(story.links[-1]) and word not in lexicon.THINGS:
            return False  # "won the Hugo Award" and "made the Jurassic Park film", but not "made the Jurassic Park"
        if (aside := story.aside(word)) and aside not in self.cues.asides:
            return False  # the network splices such sentences, and no fact needs a new one
        if word in ENDS and tokens and isinstance(tokens[-1], int) and not _can_close(tokens):
            return False
        if tokens[-2:-1] in (("a",), ("an",)) and isinstance(tokens[-1], int) and not self._completes(story, word):
            return False
        if story.gap[-1:] and story.gap[-1] in _POINTING and not self._was_stated(story, word):
            return False
        if word in ENDS and story.trails_lone_name:
            link = story.links[-1]
            if link is None:
                known = self.table.old[story.said[-1]]
                return known and self.cues.support(story.gap, self.table.relation(None)) == 1
            relation = inverse(self.table.relation(link))  # "Ann was in it" states the fact the other way round
            return self.cues.support(story.gap, relation) > 0 and self.cues.proven(frame_after(story), relation)
        return self._agrees(story, word)

    def _is_subject(self, link: int | None) -> bool:
        """Whether the name that states this edge is the subject of the stored fact."""
        return link is not None and bool(is_backwards(self.table.relation(link)))

    def _takes_article(self, candidate: int) -> bool:
        name = words(self.table.graph.names[int(self.table.entities[candidate])])
        return not self.table.is_person[candidate] and lexicon.ARTICLES.isdisjoint(name[:1])

    def _may_ask(self, story: Story, word: str) -> bool:
        """A question comes after the answers, tells no news, ends with its mark, and points at nothing amiss."""
        sentence, goal = (*story.sentence, word), self.goal
        if word != "?" and not _asks(sentence):
            return True
        tells = any(name in goal.answers or not self.table.old[name] for name in story.said[story.earlier :])
        if tells or goal.progress(story) < goal.needed or word in (".", "!"):
            return False
        # "That" may yet become "that genre", so a word is judged by the one after it.
        pointers = [one for one, after in pairwise(sentence) if not self._names_relation(story, after)]
        offered = self._offered(story)
        return not any((one in _SINGULAR and offered != 1) or (one in _PLURAL and offered < 2) for one in pointers)

    def _names_relation(self, story: Story, word: str | int) -> bool:
        return isinstance(word, str) and root(word) in self.table.relation_words & self._stated(story.links[-1:])

    def _offered(self, story: Story) -> int:
        """How many things the reply has just put forward, for "Have you seen it?" to point at.

        They are its last names, if those are new, no people, and subjects of facts: a film, and not its genre or year.
        """
        table, count = self.table, 0
        for name, link in zip(story.said[::-1], story.links[::-1], strict=True):
            is_described = sum(map(is_forwards, table.kinds[name])) > 1
            if table.old[name] or table.is_person[name] or not (self._is_subject(link) and is_described):
                break
            count += 1
        return count

    def _completes(self, story: Story, word: str) -> bool:
        """After "a" and a name: "a Science Fiction" wants a noun, "a Romance Film" has one, and "genre" is not it."""
        name = words(self.table.graph.names[int(self.table.entities[story.said[-1]])])
        has_noun = bool(name) and name[-1] in lexicon.THINGS
        if word in ENDS:
            return has_noun or len(name) == 1
        return root(word) not in self._stated(story.links[-1:]) and (not has_noun or word in FUNCTION or word == ",")

    def _was_stated(self, story: Story, word: str) -> bool:
        """A relation's word can point back only at a fact of it: "that genre" needs a genre."""
        return root(word) not in self.table.relation_words or root(word) in self._stated(story.links)

    def _stated(self, links: Sequence[int | None]) -> set[str]:
        graph = self.table.graph
        return {part for link in links if link is not None for part in roots(graph.relations[graph.fact(link)[1]])}

    def _agrees(self, story: Story, word: str) -> bool:
        """Whether a word that points back at the names has the right number of them to point at."""
        if not story.said:
            return True
        kinds = [
            None if link is None else (self.table.graph.head(link), self.table.relation(link)) for link in story.links
        ]
        listed = kinds.count(kinds[-1]) if kinds[-1] else 1
        if word in ("either", "both"):
            return listed == 2
        if word in ("those", "these", "them"):
            return listed > 1
        if word in ("it", "one"):
            single = [name for name, kind in zip(story.said, kinds, strict=True) if listed == 1 or kind != kinds[-1]]
            about = [] if story.topic is None else [story.topic]
            things = [name for name in (*about, *single) if not self.table.is_person[name]]
            return bool(things) or (listed == 1 and len(story.said) > 1 and story.gap[-1:] == ("that",))
        return True


def _asks(sentence: Sequence[str | int]) -> bool:
    """Whether a sentence has a question's word order, from its start or after a comma.

    >>> _asks(["have", "you"]), _asks([0, "wrote", 1, ",", "did", "you"]), _asks([0, "did", "write"])
    (True, True, False)
    """
    inverted = (a == "," and b in _AUXILIARIES and c in _SUBJECTS for (a, b), (_, c) in pairwise(pairwise(sentence)))
    addressed = (a in _AUXILIARIES and b == "you" for a, b in pairwise(sentence))
    return any(first in _OPENERS for first in sentence[:1]) or any(inverted) or any(addressed)


def _can_close(tokens: Sequence[str | int]) -> bool:
    """Whether a sentence can end on its closing names: not with them alone, nor as "a Comedy and Horror"."""
    lead = list(dropwhile(lambda token: isinstance(token, int) or token in (",", "and", "or"), reversed(tokens)))
    several = sum(isinstance(token, int) for token in tokens[len(lead) :]) > 1
    return bool(lead) and lead[0] not in ENDS and not (several and lead[0] in ("a", "an"))
