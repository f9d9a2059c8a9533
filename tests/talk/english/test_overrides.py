"""The user's own templates."""

import pytest

from walktalk.errors import WalktalkError
from walktalk.talk.english import Wording

BOTH = {"forward": "{head} reports to {tail}", "backward": "{tail} manages {head}."}


@pytest.mark.parametrize(
    ("override", "relation", "answers", "options", "text"),
    [
        (BOTH, "mgr", "A", {}, "S reports to A."),
        (BOTH, "~mgr", "AB", {"also": True, "more": 2}, "S also manages A, B and 2 more."),
        (BOTH, "owns", "A", {}, "S owns A."),
        ("{head} reports to {tail}", "~mgr", "A", {}, "A reports to S."),
        ("{head} reports to {tail}", "~mgr", "AB", {}, "A and B report to S."),
        ("{head} is an aide to {tail}", "~mgr", "AB", {}, "A is an aide to S. B is an aide to S."),
        ("{head} dépend de {tail}", "~mgr", "A", {"more": 1}, "A dépend de S. There is 1 more."),
        ("Ask {tail} about {head}!", "mgr", ["{head}"], {}, "Ask {head} about S!"),
    ],
)
def test_an_override_is_used(override, relation, answers, options, text):
    assert Wording({"mgr": override}).say([[("S", relation, answer)] for answer in answers], **options) == text


@pytest.mark.parametrize(
    ("override", "fix"),
    [
        ("{head} has a boss", "lacks {tail}"),
        ("{head} reports to {boss}", "unknown placeholder {boss}"),
        ("{head.__class__} {head} {tail}", "unknown placeholder"),
        ({**BOTH, "reverse": "{head} {tail}"}, 'unknown key "reverse"'),
        ({"backward": "{tail} manages {head}"}, 'no "forward"'),
        ({"forward": 3}, "not text"),
        (["{head} {tail}"], "must be a template"),
    ],
)
def test_a_bad_override_names_the_relation_and_the_fix(override, fix):
    with pytest.raises(WalktalkError, match='"mgr"') as error:
        Wording({"mgr": override})
    assert fix in str(error.value)


def test_a_backward_key_is_refused():
    with pytest.raises(WalktalkError, match='under "mgr"'):
        Wording({"~mgr": "{tail} manages {head}"})
