"""Small graphs with paraphrased look-ups."""

from itertools import islice

from walktalk.training.parser.generate.dice import Dice
from walktalk.training.parser.lookups import phrasebook_worlds
from walktalk.training.parser.lookups.sketch import Link, Sketch, Step
from walktalk.training.parser.lookups.spans import templates
from walktalk.training.parser.lookups.wikidata import sketches
from walktalk.training.parser.notation import take
from walktalk.training.parser.world import NOW
from walktalk.understand.parser.catalog import Catalog

NAMES = [f"{first}{last} {last}{first}" for first in ("zor", "quil", "vek", "jub") for last in ("ax", "umo", "irk")]


def test_a_walk_has_the_same_answer_whichever_way_its_facts_are_stored():
    forms = []
    for flipped in (False, True):
        sketch = Sketch(Dice(0))
        sketch.typed = True
        made = Link("painted" if flipped else "artist", "artwork", "artist", flipped)
        school = Link("school", "artist", "text")
        sketch.pairs |= {made: [], school: []}
        for link, head, tail in ((made, "Dawn", "Ann"), (made, "Dusk", "Bo"), (school, "Ann", "Fauvism")):
            sketch.add(link, head, tail)
        draft = sketch.draft('"Dawn"', [Step(made), Step(school)])
        assert sketch.checked("what school is Dawn's painter of", draft).result.rows[0][-1] == "Fauvism"
        forms.append(str(draft))
    assert forms == ['artwork "Dawn" SHOW artist.school', 'artist WHERE painted = "Dawn" SHOW school']


def test_phrasebook_worlds_run_and_hold_each_kind_of_turn():
    forms = []
    for graph, conversations in islice(phrasebook_worlds(0), 5):
        catalog = Catalog(graph)
        assert 6 <= len(graph.relations) <= 20
        for conversation in conversations:
            turns = []
            for message, form in conversation:
                turns.append(take(message, form, turns, catalog, NOW))
                forms.append(form)
            assert all(" X" not in message for message, _ in conversation)
        assert any(len(term.path) > 1 for own in conversations for term in shown(own[0], catalog))
    assert 0.05 < sum(form.startswith("MISSING") for form in forms) / len(forms) < 0.25
    assert {"THOSE", "ANSWER"} <= {word for form in forms for word in form.split()}


def shown(turn, catalog):
    form = take(*turn, [], catalog, NOW).form
    return [*form.show, *(test.term for clause in form.where for test in clause)] if form else []


def test_the_seed_decides():
    first, again, other = (next(phrasebook_worlds(seed))[1] for seed in (1, 1, 2))
    assert first == again != other


def test_a_name_is_found_only_between_words_that_other_names_have():
    asked = [f"Where was {name} born?" for name in NAMES] + ["where was behind the plox born", "where was he born"]
    assert list(templates("place of birth", asked)) == [("where was X born", name) for name in NAMES]


def test_simple_questions_are_answered_by_their_relation(tmp_path):
    lines = [f"where was {name} born\tplace of birth" for name in NAMES[:4]]
    lines += [f"what is the religion of {name}\treligion" for name in NAMES[4:8]]
    (path := tmp_path / "relations.tsv").write_text("\n".join(["question\trelation", *lines]))
    ((sketch, conversations),) = sketches(path, Dice(0))
    answers = {True: set(), False: set()}  # by whether the question is about a birth
    for (message, form), *_ in conversations:
        answers["born" in message].add(take(message, form, [], sketch.catalog, NOW).result.rows[0][-1])
    assert set() < answers[True] <= {"Leeds", "Osaka"}
    assert set() < answers[False] <= {"Buddhism", "Catholicism", "Islam"}
