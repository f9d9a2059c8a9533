"""Fitting the confidence, on whole conversations with sources that the network never trained on."""

import logging
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from walktalk.converse.querying import run_for_sentence
from walktalk.graph.scope import Scope
from walktalk.query import Result
from walktalk.text.activations import sigmoid
from walktalk.text.encoder import Floats
from walktalk.training.parser.notation import Turn, exchanges
from walktalk.training.parser.prepare import Workshop
from walktalk.training.parser.sources import Source
from walktalk.training.parser.world import NOW
from walktalk.understand.glossary import Glossary
from walktalk.understand.parser import Parser, Weights
from walktalk.understand.parser.confidence import SIGNS
from walktalk.understand.parser.parser import CALIBRATION
from walktalk.understand.parser.results import columns_of, covers

log = logging.getLogger(__name__)

RIDGE = 1.0
BINS = (0, 0.3, 0.5, 0.7, 0.9, 1.001)


def calibrated(weights: Weights, sources: Iterable[Source], workshop: Workshop) -> Weights:
    weights = weights | {CALIBRATION: np.zeros(SIGNS, dtype=np.float32)}
    rows, right = map(np.array, zip(*(case for one in sources for case in _cases(weights, one, workshop)), strict=True))
    fitted = logistic_regression(rows, right)
    confidence = sigmoid(rows @ fitted)
    for low, high in pairwise(BINS):
        if (within := (low <= confidence) & (confidence < high)).any():
            log.info("confidence from %.1f: %d readings, %.0f%% right", low, within.sum(), 100 * right[within].mean())
    return weights | {CALIBRATION: fitted}


def _cases(weights: Weights, source: Source, workshop: Workshop) -> Iterator[tuple[Floats, bool]]:
    """The evidence for the two best readings of each turn, and whether each is right."""
    graph = source.catalog.graph
    parser, scope = Parser(graph, *workshop.parts(source), Glossary(), weights), Scope.of(graph)
    for turns in source.conversations:
        for at, turn in enumerate(turns):
            history = exchanges(turns[:at])
            for parse, known in parser.weighed(turn.text, history, scope, NOW)[:2]:
                if known is not None and parse.result is not None:
                    yield known, _is_right(parse.result, turn, scope)


def _is_right(result: Result, turn: Turn, scope: Scope) -> bool:
    shown = run_for_sentence(scope.graph, result.query, scope, NOW, result)  # as the answer's table has it
    return (
        turn.label.intent == "question"
        and turn.result is not None
        and covers(columns_of(shown), columns_of(turn.result))
    )


def logistic_regression(rows: Floats, right: Floats) -> Floats:
    """By Newton's method.

    >>> rows, right = np.ones((400, 1)), np.arange(400) % 4 > 0
    >>> round(float(sigmoid(logistic_regression(rows, right))[0]), 2)
    0.75
    """
    fitted, ridge = np.zeros(rows.shape[1]), RIDGE * np.eye(rows.shape[1])
    for _ in range(25):
        chance = sigmoid((rows @ fitted).astype(np.float32))
        fitted -= np.linalg.solve(
            (rows.T * chance * (1 - chance)) @ rows + ridge, rows.T @ (chance - right) + ridge @ fitted
        )
    return fitted.astype(np.float32)
