"""Finding the name in each of SimpleQuestions' questions, which come with a relation and nothing else."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from walktalk.talk.english import lexicon as lex
from walktalk.talk.english.inflect import gerund_base, past_base, present_base, singular
from walktalk.training.parser.lookups.wording import FUNCTION_WORDS, words_of

LONGEST = 6  # words in a name
ATTESTED = 3  # questions that must have the same words at the edge of a name
COMMON = 0.025  # the share of a relation's questions that makes a word part of how it is asked
NOUNS = (
    lex.PEOPLE
    | lex.THINGS
    | set(
        """artist band company footballer game group music musical musician novel program release title track tv video
    work""".split()  # noqa: SIM905
    )
)
_WORD = re.compile(r"[^\W_]+(?:['’.-](?!s\b)[^\W_]+)*")
_NOT_IN_NAMES = lex.CLAUSE_WORDS | {"does", "do", "or", "kind", "type", "film", "movie", "album", "name"}


def templates(relation: str, questions: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each question with X for its name, and the name. Those with no one clear name are left out."""
    texts = [" ".join(question.lower().split()).strip(" ?.") for question in questions]
    counts = Counter(word for text in texts for word in set(_WORD.findall(text)))
    framing = _framing_words(relation, texts, counts)
    spans = list(_spans(relation, texts, counts, framing))
    # A name may begin or end with a common word, so its edges count only where other names have the same beside them.
    edges = [(tuple(before.split()[-2:]), tuple(after.split()[:1])) for before, _, after in spans]
    lefts, rights = Counter(left for left, _ in edges), Counter(right for _, right in edges)
    for (before, name, after), (left, right) in zip(spans, edges, strict=True):
        if min(lefts[left], rights[right]) >= ATTESTED and _may_lead(left[-1], relation):
            yield f"{before}X{after}", name


def _may_lead(word: str, relation: str) -> bool:
    """A first name is as common in these questions as a word of the frame, but is in no list of words."""
    return bool(word in FUNCTION_WORDS or word in NOUNS or word in relation or past_base(word) or present_base(word))


def _spans(relation: str, texts: list[str], counts: Counter[str], framing: set[str]) -> Iterator[tuple[str, str, str]]:
    """What comes before the rare words, those words, and what comes after."""
    for text in texts:
        rare = [found for found in _WORD.finditer(text) if found[0] not in framing]
        if not rare or not rare[0].start():
            continue
        start, end = rare[0].start(), rare[-1].end()
        name, words = text[start:end], _WORD.findall(text[start:end])
        # In a forward question, a word that keeps coming back is more likely the asker's than the name's.
        recurs = not relation.startswith("~") and any(counts[found[0]] > max(3, 0.004 * len(texts)) for found in rare)
        stray = any(word in framing and word not in FUNCTION_WORDS for word in words)
        odd = re.search(r'["()\\?]', text) or "'s " in name or name.isdigit() or len(name) < 3
        if len(words) <= LONGEST and _NOT_IN_NAMES.isdisjoint(words) and not (recurs or stray or odd):
            yield text[:start], name, text[end:]


def _framing_words(relation: str, texts: list[str], counts: Counter[str]) -> set[str]:
    """The words that are not in names: those of grammar, of the relation's name, and those used with many names."""
    label = {word[:5] for word in words_of(relation) if word not in FUNCTION_WORDS}
    plain = {word for word in counts if word in FUNCTION_WORDS or singular(word) in NOUNS or word[:5] in label}
    companies = defaultdict(set)
    for text in texts:
        words = frozenset(_WORD.findall(text)) - plain
        for word in words:
            companies[word].add(words)

    def is_framing(word: str) -> bool:
        is_verb = word in lex.VERBS or past_base(word) or present_base(word) or gerund_base(word)
        enough = counts[word] >= (2 if is_verb else max(3, COMMON * len(texts)))
        varied = len(companies[word]) >= (0.4 if is_verb else 0.75) * counts[word]
        return enough and varied

    return plain | set(filter(is_framing, counts))
