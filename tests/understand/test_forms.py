"""What a form comes to as a query, whatever the network does."""

import pytest

from walktalk.query import run
from walktalk.training.parser.notation import take
from walktalk.training.parser.world import NOW, World
from walktalk.understand.parse import Exchange
from walktalk.understand.parser.catalog import Catalog
from walktalk.understand.parser.context import context_of
from walktalk.understand.parser.form import NoForm
from walktalk.understand.parser.rewrites import about_the_counted, without_return
from walktalk.understand.parser.to_query import query_of

WORLD = """
## play
name,writer>person,budget,fee,runtime,discount,opened
Ash,Ida Roe,£3000000,£10,95,0.05,2026-05-02
Birch,Ida Roe,£900000,£14,140,0.25,2026-04-01
Cedar,Max Orr,£1500000,£30,180,0,1987-10-10
## person
name,town
Ida Roe,Hull
Max Orr,Bath
Una Poe,Hull
## link acted: person > play
from,to,role
Una Poe,Ash,Queen
Una Poe,Birch,Cook
Max Orr,Ash,King
"""


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    (path := tmp_path_factory.mktemp("world") / "plays.txt").write_text(WORLD, "utf-8")
    return Catalog(World(path).graph())


def played(catalog, *lines):
    turns = []
    for line in lines:
        turns.append(take(*line.split(" => "), turns, catalog, NOW))
    return turns


@pytest.mark.parametrize(
    ("lines", "first_column"),
    [
        (['over 12 pounds => play WHERE fee > "12 pounds"'], ["Birch", "Cedar"]),
        (['above 2m => play WHERE budget > "2m"'], ["Ash"]),
        (['over 100 minutes => play WHERE runtime > "100 minutes"'], ["Birch", "Cedar"]),
        (['more than 10% off => play WHERE discount > "10%"'], ["Birch"]),
        (['last month => play WHERE opened = "last month"'], ["Ash"]),
        (['not in the 80s => play WHERE opened != "the 80s"'], ["Ash", "Birch"]),
        (['after the 80s => play WHERE opened > "the 80s"'], ["Ash", "Birch"]),
        (['in October => play WHERE opened = "October"'], ["Cedar"]),
        (['between 1 April and 1 May => play WHERE opened BETWEEN "1 April" "1 May"'], ["Birch"]),
        (['x => person "Una Poe" WHERE acted = "Birch" SHOW acted.@role'], ["Cook"]),
        (['x => play WHERE ~acted = "Una Poe" AND ~acted = "Max Orr"'], ["Ash"]),
        (['x => person WHERE town = "Bath" AND town = "Hull"'], ["Ida Roe", "Max Orr", "Una Poe"]),
        (['under 100, over 120 => person WHERE acted.runtime < "100" AND acted.runtime > "120"'], ["Una Poe"]),
        (['x => play WHERE writer = "Ida Roe"', "x => THOSE ORDER fee DESC LIMIT 1"], ["Birch"]),
        (["x => play ORDER runtime DESC", "x => THOSE NTH LAST"], ["Ash"]),
        (["x => play ORDER fee DESC LIMIT 2 SHOW SUM(runtime)"], [320]),
        (['x => play "Ash" SHOW writer', "x => ANSWER SHOW town"], ["Hull"]),
        (['x => person WHERE town = "Hull" SHOW COUNT', 'x => AGAIN WHERE town = "Bath"'], [1]),
        (['x => person "Max Orr" ASK town = "Hull"', 'x => AGAIN WHERE town = "Bath"'], [True]),
    ],
)
def test_rows(catalog, lines, first_column):
    assert [row[0] for row in played(catalog, *lines)[-1].result.rows] == first_column


def test_a_path_out_and_back_leaves_out_its_start(catalog):
    (turn,) = played(catalog, 'x => play "Ash" SHOW writer.~writer.runtime')
    assert run(catalog.graph, query_of(without_return(turn.form), catalog)).rows == [[140]]


def test_a_count_of_a_things_links_is_about_what_they_lead_to(catalog):
    (turn,) = played(catalog, 'x => person "Ida Roe" SHOW COUNT[~writer]')
    result = run(catalog.graph, query_of(about_the_counted(turn.form, catalog), catalog))
    assert (result.rows, list(catalog.graph.names.take(result.entities))) == ([[2]], ["Ash", "Birch"])


def test_hours_are_not_compared_with_bare_minutes(catalog):
    with pytest.raises(NoForm, match="other unit"):
        played(catalog, 'over 2 hours => play WHERE runtime > "2 hours"')


def test_after_a_declined_turn_only_single_things_can_be_referred_to(catalog):
    (turn,) = played(catalog, 'x => play WHERE writer = "Ida Roe"')

    def referents(*later):
        return [one.known.cells for one in context_of([turn.exchange, *later], catalog, lambda _: []).referents]

    assert referents() == [("Ash", "Birch"), ("Ida Roe",)]
    assert referents(Exchange("which of those are funny?")) == [("Ida Roe",)]
    assert referents(Exchange("list the theatres")) == []
