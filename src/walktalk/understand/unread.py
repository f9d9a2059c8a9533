"""Whether a look-up accounts for every word of a question, in any language.

An encoder cannot tell a word of grammar from a rare word that matters, since it puts both in much the same place. So
the grammar of some languages is listed, and any other word must help to say the relation.
"""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from walktalk.text.encoder import Floats, products
from walktalk.text.everyday import EVERYDAY, FILLERS, FUNCTION, QUALIFYING
from walktalk.text.words import fold, is_unspaced, words
from walktalk.understand.vocabulary import Vocabulary

MOST_WORDS = 6  # of a look-up, besides its name and its grammar
SAME = 0.9  # the cosine from which a word is taken for a question word or a type's name,
QUALIFIES = 0.8  # and for a word that ranks or negates
MARGIN = 0.05  # by which a relation's own word may be nearer to words of grammar than to the relation
HELPS = 0.02  # how much nearer to the relation any other word must bring the rest

_ENGLISH = (FUNCTION - QUALIFYING - {"only", "same", "others", "another", "neither", "none", "nor"}) | FILLERS
_ENGLISH |= {"called", "name", "names", "get", "got", "wonder", "remember", "happen", "person", "people"}
# Question words, articles, pronouns, helping verbs, the plainest prepositions, and "do you know".
_FOREIGN = frozenset(
    words("""
    vem vad var när hur vilken vilket vilka är har av
    wer wen wem wessen was wo woher wohin wann wie welche welcher welches welchen welchem viel viele der die das den dem
    des ein eine einen einem einer er sie es ihn ihm ihr ihre sein seine dieser diese dieses ist sind war waren hat
    haben hatte wurde wurden wird von vom in im bei beim an am aus zu zum zur für mit auf und denn bitte mir du weißt
    wie wat waar wanneer hoe hoeveel welk welke de het een hij zij ze zijn haar is heeft hebben werd door voor van
    qui que qu quoi où quand comment combien quel quelle quels quelles le la les l un une du d il elle ils elles son sa
    ses ce cet cette est sont était été a ont t à au aux en dans par pour sur et moi
    quién quiénes qué dónde cuándo cómo cuál cuáles cuánto cuánta cuántos cuántas el los las una del al él ella su sus
    este esta fue era ha han tiene tienen por para se y me dime sabes
    chi che cosa dove quando come quale quali qual quanto quanta quanti lo gli i di da della dello dei è sono stato
    stata suo sua nel nella e
    quem onde quais quantos quantas o os as um uma do dos das na em ele ela seu são foi tem pelo pela
    kto kogo co gdzie kiedy jak jaki jaka jakie który która które ile jest są był była ma w z się to on ona jego jej
    кто кого кому чей что где откуда когда как какой какая какое какие каком каков какова сколько у в во на из о с к
    это он она оно они его ее их него нее был была было были есть а и скажи пожалуйста
    """)
)
# Chinese, with "this X" for the subject, and the kana in which Japanese writes its grammar.
_UNSPACED = re.compile(
    "(?:[这那][个家部本座位]|该)[^的]{1,2}|知不知道|不知道|知道|请问|告诉|了解|清楚|记得|是不是|有没有|没有$"
    "|[什啥]么?时候|什么|多[少长]?[钱久]|多[少长]|几点|其[他它]|别的|里面|可否|要不要|现在|帮我|哪[里儿个些]?|怎么样?|如何|可以|能够?|需?要|大[概约]|具体|一[下般]|地方|教え|[这那][里儿个]?"
    "|[的了吗呢吧啊呀嘛么啥是在有你您我们它他她谁誰何还也都又再呗哦喔嗯好对请说下给得\u3040-\u309f]"
)
_UNSPACED_QUALIFIER = re.compile("最(?!好)|更|第|比(?!较)|一番|いちばん|もっとも|より")
# A multilingual encoder brings the same in any language near to these.
_ASKING = ("who", "what", "which", "where", "when")
_QUALIFIERS = (
    *("longest", "shortest", "oldest", "youngest", "newest", "biggest", "smallest", "highest", "cheapest", "best"),
    *("worst", "most", "more", "less", "first", "last", "after", "before", "average", "not", "never", "hate"),
)
_GRAMMAR = ("the", "and", "in", "was")
_PLAIN = ("long", "short", "old", "new", "big", "high", "good", "much", "like", "suggest", "similar", *_GRAMMAR)


def has_foreign_grammar(folded: Sequence[str]) -> bool:
    return any(word in _FOREIGN and word not in EVERYDAY for word in folded)


class Unread:
    def __init__(self, vocabulary: Vocabulary, relations: int) -> None:
        self._vocabulary, self._relations = vocabulary, relations

    def content(self, written: Sequence[str], said: str = "") -> list[str]:
        """The words that are more than grammar.

        Text with no spaces gives its runs of such characters, less those `said`. One alone is taken for grammar.
        """
        is_english = 2 * sum(fold(word) in EVERYDAY for word in written) > len(written)
        found: list[str] = []
        for unspaced, run in groupby(written, is_unspaced):
            if unspaced:
                parts = _UNSPACED.sub(" ", "".join(run)).translate(dict.fromkeys(map(ord, said), " ")).split()
                found += (part for part in parts if len(part) > 1)
            else:
                found += (w for w in run if fold(w) not in _ENGLISH and (is_english or fold(w) not in _FOREIGN))
        return list(dict.fromkeys(found))

    def qualifies(self, word: str, label: int | None = None) -> bool:
        """Whether a word ranks, compares, negates or refuses, more than it says the column `label`."""
        if _UNSPACED_QUALIFIER.search(word):
            return True
        near = self._cosines(word, _QUALIFIERS).max()
        own = 0.0 if label is None else self._vocabulary.likeness([word])[0, label]
        return bool(near >= max(QUALIFIES, own, self._cosines(word, _PLAIN).max()))

    def in_lookup(self, written: Sequence[str], spelled: Sequence[str], relation: int, types: Sequence[int]) -> bool:
        """Whether any word is left unread by a look-up of this relation between things of these types.

        Both are columns of the vocabulary. `spelled` has the words that are known to say them.
        """
        said = "".join(filter(is_unspaced, spelled))
        if any(found not in said for found in _UNSPACED_QUALIFIER.findall("".join(written))):
            return True
        content = self.content(written, said)
        if len(content) > MOST_WORDS:
            return True
        others = [word for word in content if word not in spelled and not self._is_frame(word, types)]
        if any(self.qualifies(word, relation) for word in others):
            return True
        if len(said) > 1 and any(re.search(f"{re.escape(word)}[的の]?{said[0]}", "".join(written)) for word in others):
            return True  # it says whose relation that is: the car park's address
        phrase = [word for word in content if word in others or (word in spelled and not self._is_type(word, types))]
        return self._strays(phrase + [said] * bool(said), others, relation)

    def _strays(self, phrase: Sequence[str], others: Sequence[str], relation: int) -> bool:
        """Whether one of `others` neither says the relation itself nor helps the rest of the phrase to.

        One word alone is what chose the relation.
        """
        likeness = self._vocabulary.likeness
        doubtful = [w for w in others if likeness([w])[0, relation] < self._cosines(w, _GRAMMAR).max() - MARGIN]
        if len(phrase) == 1:
            return False
        for word in (word for word in others if word not in doubtful):
            cosines = likeness([word])[0, : self._relations]
            if cosines.max() > cosines[relation] + MARGIN:  # "boss", in a question about a salary
                return True
        if not doubtful:
            return False
        texts = [" ".join(word for word in phrase if word != without) for without in (None, *doubtful)]
        whole, *without = likeness(texts)[:, relation]
        return len(doubtful) == len(phrase) or bool(max(without) > whole - HELPS)

    def _is_frame(self, word: str, types: Sequence[int]) -> bool:
        """Whether it is a question word, or one of these types."""
        as_type = self._vocabulary.likeness([word])[0, list(types)].max(initial=0)
        return bool(max(self._cosines(word, _ASKING).max(), as_type) >= SAME)

    def _is_type(self, word: str, types: Sequence[int]) -> bool:
        return bool(self._vocabulary.fit([fold(word)])[0, list(types)].max(initial=0) == 1)

    def _cosines(self, word: str, others: Sequence[str]) -> Floats:
        vector = self._vocabulary.vector
        cosines: Floats = products(vector(word)[None], np.stack([vector(other) for other in others]))[0]
        return cosines
