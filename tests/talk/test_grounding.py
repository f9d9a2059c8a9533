from dataclasses import replace

import pytest

from walktalk.converse.turn import take_turn
from walktalk.graph.routes import spelled_routes
from walktalk.read.dialogue import alternating, spoken
from walktalk.talk import Brief, Draft, Talker
from walktalk.talk.grounding import Grounding
from walktalk.understand.vocabulary import Vocabulary

FILM = "The Secret World of Arrietty"
HISTORY = spoken(alternating([f"Who wrote {FILM}?"]))
WROTE, DIRECTED = (FILM, "written by", "Keiko Niwa"), (FILM, "directed by", "Hiromasa Yonebayashi")


@pytest.fixture(scope="module")
def fault(linker, graph, encoder):
    grounding = Grounding(graph, linker, Vocabulary(graph, linker, encoder))
    routes = [spelled_routes(graph, [fact])[0] for fact in (WROTE, DIRECTED)]
    return lambda text: grounding.fault(Draft(text, routes), Brief(HISTORY, [], routes[:1]))


@pytest.mark.parametrize(
    "text",
    [
        f"{FILM} was written by Keiko Niwa.",
        "Keiko Niwa wrote it. Have you seen it?",
        f"Keiko Niwa is the writer of {FILM}.",
        "It was written by Keiko Niwa and directed by Hiromasa Yonebayashi.",
        f"Keiko Niwa wrote {FILM}, and Hiromasa Yonebayashi directed it.",
    ],
)
def test_a_true_reply_passes(fault, text):
    assert fault(text) is None


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (f"{FILM} was directed by Keiko Niwa.", "wrong relation"),
        ("Keiko Niwa is the director.", "wrong relation"),
        ("Keiko Niwa is the lead actor.", "wrong relation"),
        ("It was written by Keiko Niwa and Hiromasa Yonebayashi.", "wrong relation"),
        ("It was directed by Keiko Niwa and written by Hiromasa Yonebayashi.", "wrong relation"),
        (f"{FILM} wrote Keiko Niwa.", "wrong relation"),
        (f"Keiko Niwa did not write {FILM}.", "wrong relation"),
        ("Keiko Niwa wrote it, like Porco Rosso.", "an entity that is not in its evidence"),
        ("Keiko Niwa wrote it with Quentin Blake.", "a name or number"),
        ("Keiko Niwa wrote it in 1874.", "a name or number"),
        ("I have no idea.", "does not name the answer"),
        ("Keiko Niwa. " * 100, "too long"),
    ],
)
def test_a_false_reply_is_caught(fault, text, why):
    assert why in fault(text)


def test_the_next_draft_goes_out_and_then_the_plain_sentence(untrained):
    class Careless(Talker):
        texts = ("Keiko Niwa directed it.", "Keiko Niwa wrote it.")

        def drafts(self, brief):
            return (Draft(text, brief.answer) for text in self.texts)

    model = untrained.model
    model = replace(model, talker=Careless(model.linker, model.talker.settings))
    assert take_turn(model, HISTORY, None).draft.text == "Keiko Niwa wrote it."
    model.talker.texts = Careless.texts[:1]
    outcome = take_turn(model, HISTORY, None)
    assert outcome.fell_back
    assert outcome.draft.text.startswith(f"{FILM} was written by")
    unchecked = replace(model, settings=model.settings.model_copy(update={"check": False}))
    assert take_turn(unchecked, HISTORY, None).draft.text == "Keiko Niwa directed it."
