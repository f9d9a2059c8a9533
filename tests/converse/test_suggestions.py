"""Suggestions, their steering and their reasons. Nearly all readings are written out, so no weights decide them."""

from dataclasses import replace

import pytest

from walktalk import Bot
from walktalk.converse.model import Model
from walktalk.explain import explain
from walktalk.graph.build import Entity, build_graph
from walktalk.query import run
from walktalk.read.dialogue import alternating
from walktalk.settings import Settings
from walktalk.understand.parse import Name, Parse, Taste

FILMS = {  # director, star, genre, year, price
    "Aria": ("Mia Lund", "Eva Holm", "drama", 1999, 5),
    "Bayonet": ("Mia Lund", "Eva Holm", "horror", 2001, 7),
    "Cove": ("Mia Lund", "Ola Berg", "comedy", 2004, 10),
    "Dunes": ("Tom Reed", "Ola Berg", "drama", 2010, 12),
    "Elmwood": ("Tom Reed", "Ida Voss", "drama", 1985, 3),
    "Fjord": ("Kai Stone", "Ida Voss", "drama", 2015, 20),
    "Glacier": ("Kai Stone", "Ida Voss", "comedy", 2020, 4),
    "Harbour": ("Kai Stone", "Uma Frost", "horror", 1990, 9),
}
BOOKS = {"Inkwell": ("drama", 8), "Juniper": ("comedy", 30)}


@pytest.fixture(scope="module")
def shop():
    relations = ("directed by", "starring", "genre", "release year", "price")
    facts = [(film, name, str(cell)) for film, row in FILMS.items() for name, cell in zip(relations, row, strict=True)]
    facts += [
        (book, name, str(cell))
        for book, row in BOOKS.items()
        for name, cell in zip(("genre", "price"), row, strict=True)
    ]
    facts += [("Mia Lund", "lives in", "Oslo"), ("Kestra", "based in", "Lima")]
    types = dict.fromkeys(FILMS, "film") | dict.fromkeys(BOOKS, "book") | {"Kestra": "firm"}
    types |= {name: "person" for row in FILMS.values() for name in row[:2]}
    return Model.untrained(build_graph(facts, {name: Entity(name, kind) for name, kind in types.items()}), Settings())


class Chat:
    """Each message comes with its reading: an intent, a query, the subjects and a taste, all by name."""

    def __init__(self, model):
        understanding = replace(model.understanding)
        vars(understanding)["parse"] = self.parse
        self.bot, self.graph = Bot(replace(model, understanding=understanding)), model.graph
        self.messages, self.readings = [], {}

    def parse(self, text, history, scope, now, chosen=frozenset()):
        self.history = history
        return [self.readings[text]]

    def __call__(
        self,
        text,
        intent="suggestion",
        query=None,
        *,
        subjects=(),
        lifted=(),
        reply=None,
        options=None,
        confidence=0.9,
        **taste,
    ):
        def found(names):
            return tuple(entity for name in names for entity in self.graph.find(name))

        result, taste = (
            query and run(self.graph, query),
            Taste(lifted=lifted, **{k: found(v) for k, v in taste.items()}),
        )
        self.readings[text] = Parse(
            intent, confidence, result and result.query, result, taste=taste, subjects=found(subjects)
        )
        self.messages.append({"role": "user", "content": text})
        answer = self.bot.reply(self.messages, **options or {})
        self.messages.append({"role": "assistant", "content": reply or answer.text})
        return answer


@pytest.fixture
def say(shop):
    return Chat(shop)


def names(answer):
    return [entity.name for entity in answer.answers]


def candidates(answer):
    return [path.triples[-1][2] for path in answer.paths]


def films(*conditions, **more):
    return {"of": "film", **({"where": {"all": list(conditions)}} if conditions else {}), **more}


def where(relation, **comparison):
    return {"path": [relation], **{name.rstrip("_"): value for name, value in comparison.items()}}


def newer_than(film):
    return where("release year", above={"query": {"entities": [film], "show": [{"path": ["release year"]}]}})


def test_a_suggestion_is_a_new_thing_of_the_liked_kind_with_its_reason(say):
    answer = say("I loved Aria. Anything similar?", liked=["Aria"])
    assert answer.text == "Try Bayonet. Like Aria, it stars Eva Holm and was directed by Mia Lund."
    assert (answer.status, names(answer), answer.table, len(answer.evidence)) == ("answered", ["Bayonet"], None, 4)
    assert candidates(answer)[0] == "Bayonet"
    assert sorted(candidates(answer)) == sorted(FILMS.keys() - {"Aria"})
    for path in answer.paths:
        assert path.triples[0][0] == "Aria"
        for head, relation, tail in path.triples:
            assert (say.bot.query({"entities": [head], "ask": {"path": [relation], "is": tail}})).table.rows == [[True]]
    assert any(path.triples[-1][2] not in FILMS for path in say.bot.walk(say.messages[:1], 5))  # the walker's own order


def test_attention_starts_from_everything_that_was_liked(say):
    answer = say("I liked Bayonet and Dunes. What next?", liked=["Bayonet", "Dunes"])
    assert {*candidates(answer)[:2]} == {"Aria", "Cove"}  # each shares something with both
    steps = say.bot.trace(say.messages[:1])
    assert steps[0].nodes.keys() == {"Bayonet", "Dunes"}
    assert sum(steps[-1].nodes.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("liked", "offered", "reason"),
    [("Uma Frost", {"Harbour"}, "It stars Uma Frost."), ("horror", {"Bayonet", "Harbour"}, "It has the genre horror.")],
)
def test_a_liked_person_or_value_calls_for_what_it_describes(say, liked, offered, reason):
    answer = say("Any ideas?", liked=[liked])
    assert {*names(answer)} <= offered
    assert answer.text.endswith(reason)


def test_nothing_is_offered_twice_and_more_gives_the_next(say):
    offered = names(say("I loved Aria. Anything similar?", liked=["Aria"]))
    for _ in range(6):
        offered += names(say("More", "more"))
    assert sorted(offered) == sorted(FILMS.keys() - {"Aria"})
    answer = say("Anything else?")
    assert (answer.status, answer.text) == ("unknown", "I have no other film.")


def test_a_dislike_gets_a_new_suggestion_and_holds_across_a_question(say):
    say("I loved Cove. Anything similar?", liked=["Cove"], reply="Have you seen Dunes?")
    assert (
        say.history,
        say("Who directed it?", "question", {"entities": ["Dunes"], "path": ["directed by"]}).status,
    ) == ((), "answered")
    assert (say.history[-1].query.entities, say.history[-1].suggested) == (["Dunes"], True)
    answer = say("I don't like horror though", "remark", disliked=["horror"])
    assert answer.text.endswith("I left out anything linked to horror.")
    say("How much is Fjord?", "question", {"entities": ["Fjord"], "path": ["price"]})
    later = say("Not another Mia Lund", disliked=["Mia Lund"])
    assert {*candidates(later)} <= {"Elmwood", "Fjord", "Glacier"}
    assert later.text.endswith("I left out anything linked to horror or Mia Lund.")


def test_a_disliked_thing_is_left_out_and_counts_against_its_like(say, shop):
    def scores(answer):
        return {path.triples[-1][2]: path.score for path in answer.paths}

    plain = scores(Chat(shop)("Anything like Dunes?", liked=["Dunes"]))
    steered = scores(say("Like Dunes, but not like Fjord", liked=["Dunes"], disliked=["Fjord"]))
    assert plain.keys() - steered.keys() == {"Fjord"}
    # Elmwood shares its star and its genre with Fjord, and Cove shares nothing.
    assert steered["Elmwood"] / steered["Cove"] < 0.6 * plain["Elmwood"] / plain["Cove"]


def test_conditions_add_up_replace_their_like_and_can_be_lifted(say):
    answer = say("A drama under 6", query=films(where("genre", is_="drama"), where("price", below=6)), seen=["Aria"])
    assert answer.text.startswith("Try Elmwood. It has the genre drama and a price below 6. Its price is 3.")
    assert say.bot.query(answer.query).table.rows == [["Aria"], ["Elmwood"]]
    assert names(say("Make it a comedy", query=films(where("genre", is_="comedy")))) == ["Glacier"]
    assert names(say("Any price will do", lifted=("price",))) == ["Cove"]


def test_a_new_kind_of_thing_drops_the_conditions_that_cannot_apply(say):
    say("A film by Kai Stone under 10", query=films(where("directed by", is_="Kai Stone"), where("price", below=10)))
    answer = say("And a book?", query={"of": "book"})
    assert answer.text == "Try Inkwell. It has a price below 10. Its price is 8."


def test_asking_for_what_was_disliked_ends_the_dislike(say):
    assert say("No horror", "remark", disliked=["horror"]).text == "I will leave out anything linked to horror."
    assert "Bayonet" not in candidates(say("Anything like Aria?", liked=["Aria"]))
    assert names(say("A horror film after all", query=films(where("genre", is_="horror")))) == ["Bayonet"]


def test_when_nothing_fits_the_reply_names_the_condition(say):
    say("A horror film", query=films(where("genre", is_="horror")), seen=["Bayonet"])
    answer = say("By Tom Reed", query=films(where("directed by", is_="Tom Reed")))
    assert (answer.status, names(answer)) == ("unknown", [])
    assert answer.text == (
        "I have no film that has the genre horror and was directed by Tom Reed. "
        "Without the condition that it has the genre horror, there are two films."
    )
    assert {*candidates(say("Any genre", lifted=("genre",)))} == {"Dunes", "Elmwood"}


def test_a_comparison_with_the_last_offer_that_leaves_nothing_is_dropped(say):
    assert names(say("A comedy, seen Cove", query=films(where("genre", is_="comedy")), seen=["Cove"])) == ["Glacier"]
    assert say("Something newer", query=films(newer_than("Glacier"))).status == "unknown"
    assert len(say("A drama, then", query=films(where("genre", is_="drama")), reply="Aria?").paths) == 4
    assert names(say("Newer than Dunes", query=films(newer_than("Dunes")))) == ["Fjord"]


def test_an_order_is_a_preference_and_with_a_limit_a_ranking(say, shop):
    cheap = [{"path": ["price"]}]
    answer = say("Something cheap like Fjord", query=films(order=cheap), liked=["Fjord"])
    assert {*candidates(answer)} == {"Elmwood", "Glacier", "Aria"}
    assert "I favoured the lowest price. Its price is" in answer.text
    assert names(Chat(shop)("The three cheapest", query=films(order=cheap, limit=3))) == ["Elmwood", "Glacier", "Aria"]


def test_a_choice_among_things_gives_a_reason_and_is_no_lasting_condition(say):
    say("I loved Aria", "remark", liked=["Aria"], reply="Nice.")
    answer = say("Which should I start with?", query={"entities": ["Harbour", "Cove"]})
    assert answer.text == "Of Harbour and Cove, I would start with Cove. Like Aria, it was directed by Mia Lund."
    assert names(say("And then?")) == ["Bayonet"]


def test_those_may_have_become_the_conditions_that_found_them(say):
    by_reed = films(where("directed by", is_="Tom Reed"))
    say("What did Tom Reed direct?", "question", by_reed)
    assert names(say("Which should I start with?", query=by_reed, liked=["Cove"])) == ["Dunes"]
    assert "Glacier" in candidates(say("Anything else?"))


def test_with_no_taste_the_clear_names_count_as_liked_unless_a_condition_has_them(say, shop):
    assert names(say("Anything like Aria?")) == ["Bayonet"]
    answer = Chat(shop)("A film not by Mia Lund", query=films(where("directed by", is_not="Mia Lund")))
    assert answer.text.endswith(". It was not directed by Mia Lund.")


@pytest.mark.parametrize(
    ("text", "liked", "note"),
    [
        ("I loved Zorblax Rising. Anything similar?", [], "I don't know “Zorblax Rising”. Try "),
        ("I loved Glacier 2. Anything similar?", ["Glacier"], "I took “Glacier 2” to mean Glacier. Try "),
    ],
)
def test_an_unknown_title_is_not_passed_over(say, text, liked, note):
    assert say(text, liked=liked).text.startswith(note)


def test_a_title_without_its_year_needs_no_note():
    titles = ["Toy Story (1995)", "Toy Story 2 (1999)", "Shrek (2001)"]
    facts = [(title, "genre", "comedy") for title in titles]
    model = Model.untrained(build_graph(facts, {title: Entity(title, "film") for title in titles}), Settings())
    answer = Chat(model)("What do Toy Story and Shrek have in common?", "common", subjects=titles[::2])
    assert answer.text == "Both Toy Story (1995) and Shrek (2001) have the genre comedy."


def test_a_remark_that_says_nothing_of_the_graph_gets_no_fact(say):
    say("I loved Aria. Anything similar?", liked=["Aria"])
    answer = say("It is raining here", "remark")
    assert (answer.status, answer.answers, answer.evidence) == ("no_entity", [], [])


def test_a_doubtful_question_that_lists_the_wanted_kind_steers_only_while_suggestions_are_under_way(say):
    older = films(where("release year", below=1988))
    assert say("From before 1988", "question", older, confidence=0.4).status == "unknown"
    say("I loved Aria. Anything similar?", liked=["Aria"])
    assert say("Erm", "unsupported", confidence=0.1).answers == []
    assert say("From before 1988", "question", older, confidence=0.4).text.startswith("Try Elmwood. It was released")
    assert say.history[-1].query.entities == ["Bayonet"]
    assert say("Its price?", "question", films(show=[{"path": ["price"]}]), confidence=0.4).answers == []


def test_a_question_about_an_offer_leaves_suggestions_under_way(say):
    [offered] = names(say("Anything like Aria?", liked=["Aria"]))
    say("Who directed it?", "question", {"entities": [offered], "show": [{"path": ["directed by"]}]})
    answer = say("a comedy", "question", films(where("genre", **{"is": "comedy"})), confidence=0.3)
    assert answer.text.startswith("Try Cove.")


def test_a_part_of_a_name_means_the_one_that_the_talk_is_near(say):
    say("Anything like Aria?", liked=["Aria"])
    other = tuple(say.graph.find("Uma Frost"))
    say.readings["Not Lund"] = Parse(
        "suggestion", 0.9, names=(Name("Lund", other, False),), taste=Taste(disliked=other)
    )
    answer = say.bot.reply([*say.messages, {"role": "user", "content": "Not Lund"}])
    assert FILMS[names(answer)[0]][0] != "Mia Lund"
    assert answer.text.endswith("I left out anything linked to Mia Lund.")


def test_a_scope_and_given_starts_restrict_a_suggestion(say, shop):
    answer = say("Anything like Aria?", liked=["Aria"], options={"relations": ["genre"]})
    assert {relation.lstrip("~") for _, relation, _ in answer.evidence} == {"genre"}
    assert names(Chat(shop)("Anything like Aria?", liked=["Aria"], options={"types": ["book"]})) == ["Inkwell"]
    answer = Chat(shop)("Anything like Aria?", liked=["Aria"], options={"starts": ["Harbour"]})
    assert {path.ids[0] for path in answer.paths} == {"Harbour"}


def test_why_gives_the_paths_and_the_conditions(say):
    say("Like Bayonet and Dunes, a comedy", query=films(where("genre", is_="comedy")), liked=["Bayonet", "Dunes"])
    answer = say("Why that one?", "why")
    assert answer.text == (
        "Like Dunes, Cove stars Ola Berg. Like Bayonet, Cove was directed by Mia Lund. It has the genre comedy."
    )
    assert answer.table.rows[0] == ["Dunes ─starring→ Ola Berg ←starring─ Cove"]
    assert names(say("More", "more")) == ["Glacier"]


def test_why_is_declined_where_nothing_was_suggested(say):
    assert say("Why was Aria made?", "why", subjects=["Aria"]).status == "unknown"


def test_a_connection_takes_the_rare_neighbour_and_not_the_hub(say):
    answer = say("How are Dunes and Elmwood connected?", "connection", subjects=["Dunes", "Elmwood"])
    assert answer.text.startswith("Dunes was directed by Tom Reed, who also directed Elmwood.")
    assert answer.table.rows[:2] == [
        [1, "Dunes", "directed by", "Tom Reed"],
        [1, "Tom Reed", "~directed by", "Elmwood"],
    ]
    assert names(say("And Eva Holm and Oslo?", "connection", subjects=["Eva Holm", "Oslo"]))[-1] == "Mia Lund"
    answer = say("And Aria and Kestra?", "connection", subjects=["Aria", "Kestra"])
    assert (answer.status, answer.text) == ("unknown", "I found no path of up to 6 facts between Aria and Kestra.")


def test_a_verb_with_no_passive_is_said_in_plain_words():
    facts = [(actor, "ACTED_IN", film) for actor in ("Eva Holm", "Ola Berg") for film in ("Aria", "Cove")]
    say = Chat(Model.untrained(build_graph(facts), Settings()))
    answer = say("What do Aria and Cove share?", "common", subjects=["Aria", "Cove"])
    assert answer.text == "Both Aria and Cove are ones that Eva Holm and Ola Berg acted in."


def test_what_things_have_in_common_and_how_they_differ(say):
    answer = say("What do Aria and Bayonet share?", "common", subjects=["Aria", "Bayonet"])
    assert answer.text == "Both Aria and Bayonet star Eva Holm and were directed by Mia Lund."
    assert answer.table.rows == [["starring", "Eva Holm"], ["directed by", "Mia Lund"]]
    answer = say("Compare them", "comparison")
    assert "Genre: drama for Aria; horror for Bayonet." in answer.text
    assert (answer.table.columns, len(answer.table.rows)) == (["relation", "Aria", "Bayonet"], 5)
    assert ["price", 5, 7] in answer.table.rows
    assert (
        say("And Aria and Harbour?", "common", subjects=["Aria", "Harbour"]).text
        == "I found no fact that Aria and Harbour have in common."
    )
    assert say("Compare Aria with Zorblax", "comparison", subjects=["Aria"]).text.startswith("I don't know “Zorblax”.")


def test_a_scope_hides_what_things_have_in_common(say):
    answer = say("What do they share?", "common", subjects=["Aria", "Bayonet"], options={"relations": ["starring"]})
    assert answer.table.rows == [["starring", "Eva Holm"]]
    assert say("And now?", "common", subjects=["Aria", "Bayonet"], options={"types": ["film"]}).table.rows == []


def test_a_picture_draws_a_suggestions_reasons(say):
    say("I loved Aria. Anything similar?", liked=["Aria"])
    picture = explain(say.bot, say.messages[:1]).as_json()["graph"]
    assert {node["id"] for node in picture["nodes"] if node["evidence"]} == {"Aria", "Eva Holm", "Mia Lund", "Bayonet"}
    assert picture["caption"].endswith("is the reason for the suggestion.")


def test_plain_words_get_a_suggestion_through_the_parser(shop):
    answer = Bot(shop).reply([{"role": "user", "content": "I loved Aria. Can you recommend something similar?"}])
    assert names(answer) == ["Bayonet"]


@pytest.mark.parametrize("text", ["Anything similar, but not by her?", "Something similar, but no horror or Mia Lund"])
def test_what_a_message_refuses_is_not_offered(shop, text):
    answer = Bot(shop).reply(alternating(["Who directed Aria?", "Mia Lund did.", f"I liked that one. {text}"]))
    assert answer.answers
    assert all(FILMS[name][0] != "Mia Lund" for name in names(answer))


def test_a_category_of_a_table_is_no_hidden_condition(tmp_path):
    rows = ["Amble,party,Kim Roe", "Brisk,party,Lou Fay", "Crest,family,Kim Roe", "Dwell,family,Max Orr"]
    (tmp_path / "games.csv").write_text("\n".join(["title,category,designer", *rows]))
    say = Chat(Bot.load(tmp_path / "games.csv").model)
    offered = [names(say(f"Like Amble? ({turn})", liked=["Amble"])) for turn in range(3)]
    assert sorted(offered) == [["Brisk"], ["Crest"], ["Dwell"]]


def test_an_earlier_comparison_gives_way_to_a_new_condition(say):
    say("Anything like Aria?", liked=["Aria"])
    say("Newer than Fjord", query=films(newer_than("Fjord")))
    assert names(say("With Uma Frost", query=films(where("starring", is_="Uma Frost")))) == ["Harbour"]


def test_a_trained_model_offers_within_the_conditions_and_its_talker_words_only_a_plain_offer(bot):
    say = Chat(bot.model)
    first = say("I loved Ponyo. Anything similar?", liked=["Ponyo"])
    [offered] = names(first)
    assert offered != "Ponyo"
    assert offered in first.text
    his = {row[0] for row in bot.query({"entities": ["Hayao Miyazaki"], "path": ["~directed by"]}).table.rows}
    films_ = {row[0] for row in bot.query({"of": "film"}).table.rows}
    assert his & {*candidates(first)}
    steered = say("Nothing by Hayao Miyazaki", "remark", disliked=["Hayao Miyazaki"])
    assert {*names(steered)} < films_ - his - {offered}
    assert his.isdisjoint(candidates(steered))
    assert steered.text.endswith("I left out anything linked to Hayao Miyazaki.")


def test_naming_a_value_as_waived_ends_only_what_held_of_it(say):
    say("A drama with Ida Voss", query=films(where("genre", is_="drama"), where("starring", is_="Ida Voss")))
    # The reading has the wrong relation, as it may where a person has several roles.
    answer = say("It needn't be Ida Voss", lifted=("genre",), waived=["Ida Voss"])
    assert say.bot.query(answer.query).table.rows == [["Aria"], ["Dunes"], ["Elmwood"], ["Fjord"]]


def test_a_waived_dislike_is_offered_again(say):
    assert not {*candidates(say("Like Aria, no horror", liked=["Aria"], disliked=["horror"]))} & {"Bayonet", "Harbour"}
    assert "Bayonet" in candidates(say("Horror is fine after all", lifted=("genre",), waived=["horror"]))


def test_a_bound_that_was_not_applied_is_owned_up_to(say):
    say.readings["Something under 30"] = Parse("suggestion", 0.9, words="under 30")
    answer = say.bot.reply(alternating(["Something under 30"]))
    assert answer.text.startswith("I couldn't tell what “under 30” limits, so I left it aside. Try ")
