"""How likely a reading is to be right: a logistic regression, fitted on sources that the network never trained on."""

import math

import numpy as np

from walktalk.text.encoder import Floats
from walktalk.text.everyday import EVERYDAY
from walktalk.understand.literals import Literal
from walktalk.understand.parser.grammar import Grammar, K
from walktalk.understand.parser.lexicon import MEANING, SPELLING, WORD_MEANING
from walktalk.understand.parser.priors import left_out, words_taken
from walktalk.understand.parser.readings import Reading
from walktalk.understand.parser.search import used_candidates

SIGNS = 18  # numbers in `evidence`


def evidence(reading: Reading, rival: float, declined: float, grammar: Grammar) -> Floats:
    """`rival` is the support of the best other reading, and `declined` the probability that none is possible."""
    scene, actions, result = grammar.scene, reading.found.actions, reading.result
    accounts = reading.found.accounts
    assert accounts is not None
    used = used_candidates(reading.found, grammar)
    taken, left = words_taken(reading.found, grammar), left_out(reading.found, grammar)
    fields = [grammar.fields[action] for action in actions if action in grammar.fields]
    kinds = {reading.form.start, *(name for field in fields for name in (*field.owners, *field.targets))}
    items = [at for at, name in enumerate(scene.types) if name in kinds]
    items += [at for at, field in enumerate(scene.fields, len(scene.types)) if field in fields]
    matches = scene.matches[..., [MEANING, WORD_MEANING, SPELLING]].max(axis=-1)  # [words, items]
    words = [
        at for at, word in enumerate(scene.message.folded)
        if scene.message.is_content[at] and word not in EVERYDAY and at not in taken
    ]  # fmt: skip
    accounted = matches[words][:, items].max(axis=1, initial=0)
    cells = {cell for row in result.rows[:20] for cell in row[-1:]}
    values = [
        1.0,
        _logit(reading.support),
        math.log(reading.found.probability / reading.support),
        math.log(max(rival, 0.01)),
        math.log(max(declined, 0.001)),
        not result.matched or cells <= {None},
        any(not isinstance(one.value, Literal) for one in left),  # an unused number is never taken for harmless
        min(3, int((accounted < 0.45).sum())),  # words that nothing in the query is like
        float((matches[words].max(axis=1, initial=0) - accounted).max(initial=0)),  # and that something else is like
        1
        - min(
            (one.traits.get("confidence", 0.5) for one in used if one.traits.keys() & {"confidence", "near"}), default=1
        ),
        math.log(len(actions)),
        actions[0] == K.AGAIN or any(one.traits.get("referent") for one in used),
        bool(reading.form.ask),
        max(accounts.total, -10),
        math.exp(accounts.total),
        math.exp(accounts.words.min()),
        math.exp(accounts.actions.min()),
        min(reading.found.chances),
    ]
    return np.array(values, dtype=np.float32)


def _logit(probability: float) -> float:
    bounded = min(max(probability, 1e-3), 0.998)
    return math.log(bounded / (1 - bounded))
