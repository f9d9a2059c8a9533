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
_POINTERS = {*_SINGULAR, *_PLURAL}
_ANAPHORS = _POINTERS - {"this", "that"}  # they stand for names wherever they come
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
        return sum(map(self.answers.__contains__, story.said))


@dataclass(frozen=True)
class Rules:
    table: Candidates
    cues: Cues
    goal: Goal

    def names(self, story: Story, links: Sequence[int | None]) -> list[int]:
        """The candidates that may come next, each stating its edge of `links`."""
        table, goal, cues, gap = self.table, self.goal, self.cues, story.gap
        if story.tokens and isinstance(story.tokens[-1], int):
            return []
        if gap[-2:-1] in (("is",), ("are",)) and gap[-1].endswith("ing"):
            return []  # a fact is not in progress
        # A question brings no news: "Do you like Indie film?" tells nothing.
        takes_news = not story.asks and sum(not table.old[name] for name in story.said) < max(MOST_NEWS, goal.needed)
        follows_the, in_list, frame = gap[-1:] == ("the",), story.in_list, frame_before(story)
        # A name that states nothing may open a sentence, after words that state nothing.
        may_open = len(story.said) == story.earlier and not follows_the and cues.support(gap, table.relation(None)) == 1
        found = []
        for candidate, (edge, is_old) in enumerate(zip(links, table.old, strict=True)):
            if (edge is None and not may_open) or candidate in story.said or not (is_old or takes_news):
                continue
            is_answer = candidate in goal.answers
            wanted = is_answer or candidate == goal.topic
            if edge is None:
                fits = wanted or is_old
            elif (is_old and not wanted) or edge in goal.beside:  # that has been said, or was not asked
                fits = False
            else:
                relation = table.relation(edge)
                fits = in_list or (cues.proven(frame, relation) and cues.support(gap, relation) > 0)
            if fits and not (is_answer and story.asks) and (not follows_the or self._takes_article(candidate)):
                found.append(candidate)
        return found

    def may_follow(self, story: Story, word: str) -> bool:
        """Whether a word may come next."""
        tokens, gap = story.tokens, story.gap
        if story.sentences >= MOST_SENTENCES:
            return False
        if word in tokens and (tokens[-1] == word or (tokens[-1], word) in pairwise(tokens)):
            return False
        if (word == "?" or story.asks_with(word)) and not self._may_ask(story, word):
            return False
        if not gap and len(story.said) > story.earlier and not self._may_follow_name(story, word):
            return False
        if gap and gap[-1] in _POINTING and not self._was_stated(story, word):
            return False
        return self._may_end(story, word) if word in ENDS else word not in _ANAPHORS or self._agrees(story, word)

    def _may_follow_name(self, story: Story, word: str) -> bool:
        before = story.tokens[-2:-1]
        if before == ("the",) and self._is_subject(story.links[-1]) and word not in lexicon.THINGS:
            return False  # "won the Hugo Award" and "made the Jurassic Park film", but not "made the Jurassic Park"
        if word in ENDS and not _can_close(story.tokens):
            return False
        return before not in (("a",), ("an",)) or self._completes(story, word)

    def _may_end(self, story: Story, end: str) -> bool:
        if aside := story.aside(end):
            return aside in self.cues.asides  # the network splices such sentences, and no fact needs a new one
        if not story.trails_lone_name:
            return True
        if (link := story.links[-1]) is None:
            return self.table.old[story.said[-1]] and self.cues.support(story.gap, self.table.relation(None)) == 1
        relation = inverse(self.table.relation(link))  # "Ann was in it" states the fact the other way round
        return self.cues.support(story.gap, relation) > 0 and self.cues.proven(frame_after(story), relation)

    def _is_subject(self, link: int | None) -> bool:
        """Whether the name that states this edge is the subject of the stored fact."""
        return link is not None and bool(is_backwards(self.table.relation(link)))

    def _takes_article(self, candidate: int) -> bool:
        name = words(self.table.graph.names[int(self.table.entities[candidate])])
        return not self.table.is_person[candidate] and lexicon.ARTICLES.isdisjoint(name[:1])

    def _may_ask(self, story: Story, word: str) -> bool:
        """A question comes after the answers, tells no news, ends with its mark, and points at nothing amiss."""
        goal = self.goal
        tells = any(name in goal.answers or not self.table.old[name] for name in story.said[story.earlier :])
        if tells or goal.progress(story) < goal.needed or word in (".", "!"):
            return False
        sentence = (*story.sentence, word)
        if _POINTERS.isdisjoint(sentence[:-1]):
            return True
        # "That" may yet become "that genre", so a word is judged by the one after it.
        pointers = [
            one for one, after in pairwise(sentence) if one in _POINTERS and not self._names_relation(story, after)
        ]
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
        kinds = [None if link is None else (self.table.head(link), self.table.relation(link)) for link in story.links]
        listed = kinds.count(kinds[-1]) if kinds[-1] else 1
        if word in ("either", "both"):
            return listed == 2
        if word in ("those", "these", "them"):
            return listed > 1
        single = [name for name, kind in zip(story.said, kinds, strict=True) if listed == 1 or kind != kinds[-1]]
        about = [] if story.topic is None else [story.topic]
        things = [name for name in (*about, *single) if not self.table.is_person[name]]  # for "it" or "one"
        return bool(things) or (listed == 1 and len(story.said) > 1 and story.gap[-1:] == ("that",))


def _can_close(tokens: Sequence[str | int]) -> bool:
    """Whether a sentence can end on its closing names: not with them alone, nor as "a Comedy and Horror"."""
    lead = list(dropwhile(lambda token: isinstance(token, int) or token in (",", "and", "or"), reversed(tokens)))
    several = sum(isinstance(token, int) for token in tokens[len(lead) :]) > 1
    return bool(lead) and lead[0] not in ENDS and not (several and lead[0] in ("a", "an"))
