import json
import subprocess
import sys

import pytest

from walktalk import WalktalkError, integrations
from walktalk.converse import retrieval
from walktalk.read.dialogue import alternating


def found(bot, *texts, k=10, related=True, relations=None, types=None):
    return bot.retrieve(alternating(texts), k, related=related, relations=relations, types=types)


def test_a_fact_has_its_sentence_ids_and_sources(films):
    fact = found(films, "Who directed Film Bara?").facts[0]
    assert (fact.text, fact.is_answer) == ("Film Bara was directed by Ada Brandt.", True)
    assert fact.triples == [["Film Bara", "directed by", "Ada Brandt"]]
    assert (fact.entity_ids, fact.sources) == (["f0", "p1"], ["reel 0"])


def test_a_list_comes_whole_up_to_k(films):
    whole, cut = (found(films, "Which films did Ada Brandt direct?", k=k) for k in (100, 7))
    answers = [fact.entity_ids[-1] for fact in whole.facts if fact.is_answer]
    assert sorted(answers) == sorted(f"f{at}" for at in range(42))
    assert (cut.facts, cut.total) == (whole.facts[:7], 42)


def test_a_list_that_is_cut_has_its_exact_result_first(films, monkeypatch):
    question = "Which films did Ada Brandt direct?"
    assert found(films, question, k=42).result is None  # its facts are the whole of it
    cut = found(films, question, k=7)
    assert cut.ranked(7) == [cut.result, *cut.facts[:6]]
    _, heading, *rows = cut.result.text.splitlines()
    assert heading.startswith("All 42 rows")
    assert [json.loads(row) for row in rows] == cut.table.rows
    monkeypatch.setattr(retrieval, "RESULT_ROWS", 20)
    assert "\nOnly the first 20 of 42 rows" in found(films, question).result.text


def test_an_id_outlasts_direction_and_edits(films):
    forward = found(films, "Who directed Film Bara?").facts[0]
    edited = type(films)(films.model)
    edited.remove([("f1", "directed by", "p1")])
    listed = found(edited, "Which films did Ada Brandt direct?", k=100, related=False).facts
    assert len({fact.id for fact in listed}) == 41
    assert [fact.text for fact in listed if fact.id == forward.id] == ["Ada Brandt directed Film Bara."]


@pytest.mark.parametrize("question", ["I loved Ponyo", "Which films did Isao Takahata direct?", "Who wrote Ponyo?"])
def test_answers_come_first_and_scores_fall(untrained, question):
    facts, answer = found(untrained, question, k=30).facts, untrained.reply(alternating([question]))
    assert [fact.entity_ids[-1] for fact in facts[: answer.total]] == [entity.id for entity in answer.answers]
    assert [fact.score >= 0.5 for fact in facts] == [fact.is_answer for fact in facts]
    assert sum(fact.is_answer for fact in facts) == answer.total > 0
    assert [fact.score for fact in facts] == sorted((fact.score for fact in facts), reverse=True)
    assert len({fact.id for fact in facts}) == len(facts)


def test_an_answer_states_every_condition_that_it_meets(untrained):
    facts = found(untrained, "Which fantasy films did Hayao Miyazaki direct?", related=False).facts
    assert facts
    assert all("fantasy" in fact.text and "Hayao Miyazaki" in fact.text for fact in facts)


@pytest.mark.parametrize("texts", [["What is the capital of Peru?"], ["Who directed Ponyo?", "Miyazaki.", "Thanks!"]])
def test_a_turn_about_nothing_in_the_graph_has_no_facts(untrained, texts):
    retrieved = found(untrained, *texts)
    assert (retrieved.status, retrieved.facts) == ("no_entity", [])


def test_unknown_has_related_facts_and_no_answer(untrained):
    question = "What was the budget of Ponyo?"
    retrieved = found(untrained, question)
    assert (retrieved.status, retrieved.result) == ("unknown", None)
    assert "Ponyo was directed by Hayao Miyazaki." in [fact.text for fact in retrieved.facts]
    assert not any(fact.is_answer or fact.score >= 0.5 for fact in retrieved.facts)
    assert found(untrained, question, related=False).facts == []


def test_ambiguous_has_facts_of_each_namesake(films):
    retrieved = found(films, "Where was Tom Weller born?")
    assert retrieved.status == "ambiguous"
    assert sorted(fact.entity_ids for fact in retrieved.facts) == [["p2", "Lima"], ["p3", "Cairo"]]


def test_relations_and_types_narrow_the_facts(untrained):
    by_relation = found(untrained, "Tell me about Ponyo", relations=["music by"]).facts
    assert {triple[1].lstrip("~") for fact in by_relation for triple in fact.triples} == {"music by"}
    assert found(untrained, "Tell me about Ponyo", types=["year"]).facts[0].entity_ids == ["Ponyo", "2008"]


@pytest.mark.parametrize(("options", "cause"), [({"k": 0}, "k must be"), ({"relations": ["x"]}, "unknown relation")])
def test_bad_options_are_refused(films, options, cause):
    with pytest.raises(WalktalkError, match=cause):
        found(films, "Who directed Film Bara?", **options)


def test_the_package_imports_no_framework():
    code = (
        "import sys, walktalk.integrations; print({'torch', 'mcp', 'langchain_core', 'llama_index'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("name", "library", "extra"),
    [
        ("LangChainRetriever", "langchain_core.documents", "langchain"),
        ("LlamaIndexRetriever", "llama_index.core.callbacks", "llamaindex"),
    ],
)
def test_a_missing_framework_names_its_extra(monkeypatch, name, library, extra):
    monkeypatch.delitem(sys.modules, f"walktalk.integrations.{extra}", raising=False)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(WalktalkError, match=rf"\[{extra}\] extra"):
        getattr(integrations, name)
