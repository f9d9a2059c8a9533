"""Conversations about any graph, written from its schema and its cells, with the form of each message."""

import math
import re
from collections.abc import Callable
from itertools import accumulate

from walktalk.graph import Graph
from walktalk.training.parser.generate import followups, groups, named, others, paths, sets
from walktalk.training.parser.generate.dice import Dice, Unfit
from walktalk.training.parser.generate.subjects import Subject, subjects_of
from walktalk.training.parser.generate.turn import Turn
from walktalk.training.parser.world import Conversation

# Each kind of turn with its weight. A kind that the graph has nothing for is drawn again.
OPENINGS: dict[Callable[[Dice, Subject], Turn], float] = {
    named.look_up: 13,
    named.several_fields: 4,
    named.several_things: 5,
    named.verdict: 5,
    named.how_many: 2,
    named.pointing_at: 9,
    named.repeated: 4,
    named.qualifier: 6,
    paths.path: 34,
    sets.listing: 13,
    sets.count: 6,
    sets.columns: 5,
    sets.different: 2,
    sets.summary: 5,
    sets.arithmetic: 1,
    sets.ranking: 10,
    sets.sorting: 2,
    sets.by_count: 1.5,
    groups.grouping: 9,
    others.profile: 1.5,
    others.missing: 1.5,
    others.unknown: 1,
    others.small_talk: 1.5,
}
FOLLOW_UPS: dict[Callable[[Dice, list[Turn]], Turn], float] = {
    followups.same_things: 7,
    followups.the_answer: 16,
    followups.earlier: 14,
    followups.linked: 6,
    followups.alike: 1.5,
    followups.narrowed: 6,
    followups.best_of: 6,
    followups.total_of: 4,
    followups.which_ones: 14,
    followups.by_place: 1,
    followups.other_name: 6,
    followups.other_value: 8,
    followups.further_condition: 2,
    followups.other_clause: 7,
    followups.profile_of: 0.7,
    followups.more: 0.3,
}
LENGTHS = (1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5)
TRIES = 40  # for one turn
LONGEST = 30  # words in a message
NEW_TOPIC = 0.12  # the share of later turns that do not lean on the earlier ones


def conversations(graph: Graph, count: int, seed: int, only_paths: bool = False) -> list[Conversation]:
    """`count` conversations of one to five turns; fewer only if the graph has next to nothing to ask about.

    With `only_paths`, each is one question of several hops.
    """
    dice, subjects = Dice(f"{seed} {graph.size} {graph.relations}"), subjects_of(graph)
    if not subjects:
        return []
    weights = list(accumulate(math.log(2 + subject.type.count) * (1 + len(subject.own)) ** 0.7 for subject in subjects))

    def next_turn(turns: list[Turn]) -> Turn | None:
        follows = bool(turns) and not dice.chance(NEW_TOPIC)
        for _ in range(TRIES):
            try:
                if follows:
                    turn = dice.weighted(FOLLOW_UPS)(dice, turns)
                else:
                    (subject,) = dice.choices(subjects, cum_weights=weights)
                    if not turns:
                        subject.reword(dice)
                    turn = (paths.path if only_paths else dice.weighted(OPENINGS))(dice, subject)
            except Unfit:
                continue
            if turn.message.count(" ") < LONGEST and all(str(turn.form) != str(other.form) for other in turns):
                return turn
        return None

    found = []
    for _ in range(count):
        turns, length, tidy = list[Turn](), 1 if only_paths else dice.pick(LENGTHS), dice.chance(0.45)
        while len(turns) < length and (turn := next_turn(turns)):
            turns.append(turn)
        if turns:
            found.append([(finished(dice, turn, tidy, not at), str(turn.form)) for at, turn in enumerate(turns)])
    return found


_QUESTION = re.compile(r"(and |so |ok )?(wh|how|is |are |was |were |do |does |did |can |could |has |have |any)")


def finished(dice: Dice, turn: Turn, tidy: bool, first: bool) -> str:
    """The message in one writer's manner: with capitals and stops if `tidy`, and now and then with a courtesy."""
    message = turn.message
    asks = bool(_QUESTION.match(message))
    if not isinstance(turn.form, str) and not message.endswith("?") and dice.chance(0.1):
        frames = "{m}[,|] please; {m}, thanks; {m} pls"
        openers = "; [hi,|hey,|hello,|quick question:|ok so|just curious,|sorry,|one more thing:|um,] {m}"
        message = dice.say(frames + openers * 3 * first, m=message)
    if not message.endswith(("?", ".")) and dice.chance(0.9 if tidy else 0.25):
        message += "?" if asks else "." * tidy
    return (
        re.sub(r"\bi(?=['’]| (?:need|want|meant|see|get|wonder|forget))", "I", message[0].upper() + message[1:])
        if tidy
        else message
    )
