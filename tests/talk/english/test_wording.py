"""Lists, several hops and names."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from walktalk.talk.english import Wording, lexicon


@pytest.mark.parametrize(
    ("relation", "answers", "more", "also", "sentence"),
    [
        ("~directed by", "AB", 0, True, "S also directed A and B."),
        ("~directed by", "AB", 12, False, "S directed A, B and 12 more."),
        ("directed by", "A", 0, True, "S was also directed by A."),
        ("~reports to", "A", 0, False, "A reports to S."),
        ("~reports to", "A", 2, True, "A and 2 more also report to S."),
        ("capital", "AB", 0, False, "The capitals of S are A and B."),
        ("capital", "A", 0, True, "Another capital of S is A."),
        ("capital", "AB", 0, True, "Other capitals of S are A and B."),
        ("child", "ABC", 0, False, "A, B and C are children of S."),
        ("genre", "AB", 0, True, "S also has the genres A and B."),
        ("has won", "A", 0, True, "S has also won A."),
        ("is a", "AB", 1, False, "S is an A, a B and 1 more."),
        ("owns", "AA", 0, False, "S owns A."),
        ("owns", ["Acme Inc."], 0, False, "S owns Acme Inc."),
        ("~owns", ["eBay"], 0, False, "eBay owns S."),
        ("owns", ["{head}", r"\1{0}"], 0, False, r"S owns {head} and \1{0}."),
        ("near", ["Paris, Texas", "Reno", "Waco"], 0, False, "S is near Paris, Texas; Reno; and Waco."),
        ("owns", [], 0, False, ""),
    ],
)
def test_one_hop(relation, answers, more, also, sentence):
    assert Wording().say([[("S", relation, answer)] for answer in answers], more=more, also=also) == sentence


@pytest.mark.parametrize(
    ("relations", "walks", "more", "text"),
    [
        (["directed by", "~directed by"], ["SMA", "SMB"], 0, "S was directed by M, who also directed A and B."),
        (["born in", "located in"], ["SMA"], 0, "S was born in M, which is located in A."),
        (["reports to", "born in"], ["SMA"], 0, "S reports to M, who was born in A."),
        (["owned by", "~owned by"], ["SMA"], 0, "S is owned by M. M also owns A."),
        (["ACTED_IN", "~ACTED_IN"], ["SMA"], 0, "S acted in M. A also acted in M."),
        (["owns", "owns"], ["SMA", "SNB"], 0, "S owns M and N. M owns A. N owns B."),
        (["written by", "~written by"], ["SMA"], 3, "S was written by M, who also wrote A. There are 3 more."),
        (["spouse", "born in", "in"], ["SMNA"], 0, "The spouse of S is M, who was born in N. N is in A."),
    ],
)
def test_several_hops(relations, walks, more, text):
    paths = [list(zip(walk, relations, walk[1:], strict=False)) for walk in walks]
    assert Wording().say(paths, more=more) == text


WORDS = st.sampled_from(
    ["is", "was", "has", "been", "does", "not", "a", "the", "and", "of", "by", "in", "to", "date", "number", "same"]
) | st.sampled_from(
    ["owns", "born", "directed", "wrote", "units", "member", "part", "{tail}", "(x)", *sorted(lexicon.ADVERBS)]
)
RELATIONS = st.text(max_size=12) | st.lists(WORDS, max_size=4).map(" ".join)
# A truth value is said as "not" or as nothing, so it is the one name that need not appear.
NAMES = (st.text(min_size=1, max_size=8) | st.sampled_from(["1999", "2001-07-20", "{head}"])).filter(
    lambda name: name.lower() not in ("true", "false", "yes", "no", "0", "1")
)


@seed(0)
@settings(max_examples=300, deadline=None, database=None)
@given(
    relations=st.lists(st.tuples(st.sampled_from(["", "~"]), RELATIONS).map("".join), min_size=1, max_size=3),
    start=NAMES,
    walks=st.lists(st.lists(NAMES, min_size=3, max_size=3), min_size=1, max_size=3),
    more=st.integers(0, 2),
    also=st.booleans(),
)
def test_every_name_appears_whole(relations, start, walks, more, also):
    paths = [list(zip([start, *walk], relations, walk, strict=False)) for walk in walks]
    text = Wording().say(paths, more=more, also=also)
    assert all(head in text and tail in text for path in paths for head, _, tail in path)
