from walktalk.read.dialogue import Turn, alternating, spoken
from walktalk.training.mining import text_labels


def labelled(graph, linker, *texts, later=()):
    """The paths of each label of the last text, as names."""
    *history, reply = spoken(alternating(texts))
    labels = text_labels(
        Turn(0, tuple(history), reply, ()), spoken(alternating(later)) if later else (), graph, linker, 2
    )
    return [{" > ".join(graph.names[e] for e in graph.entities_on(route)) for route in one.routes} for one in labels]


def test_a_walk_goes_on_through_what_the_reply_names(graph, linker):
    found = labelled(graph, linker, "I like Ponyo", "Hayao Miyazaki made that, and Porco Rosso too.")
    assert found == [{"Ponyo > Hayao Miyazaki"}, {"Ponyo > Hayao Miyazaki > Porco Rosso"}]


def test_it_goes_on_to_what_the_next_messages_name(graph, linker):
    texts = "I like Ponyo", "Hayao Miyazaki made that."
    assert labelled(graph, linker, *texts, later=["And Porco Rosso?"])[1:] == [{"Ponyo > Hayao Miyazaki > Porco Rosso"}]
    assert labelled(graph, linker, *texts, later=["Oh.", "Yes.", "And Porco Rosso?"])[1:] == []


def test_a_fact_that_the_turn_takes_up_is_a_label_unless_nothing_follows_from_it(graph, linker):
    said = "I like Ponyo, by Hayao Miyazaki"
    assert labelled(graph, linker, said, "Try Porco Rosso.")[-1] == {"Ponyo > Hayao Miyazaki", "Hayao Miyazaki > Ponyo"}
    assert labelled(graph, linker, said, "So do I.") == []
