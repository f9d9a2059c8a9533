from datetime import datetime

import pytest

from walktalk.converse.querying import answer_query
from walktalk.graph.build import Entity, Qualified, build_graph
from walktalk.talk.english import Wording

FILMS = {  # director, release year, weight_kg, price, restored, genres
    "Aria": ("Mia Lund", 1999, 90, "$5", 1, ["drama"]),
    "Bay": ("Mia Lund", 2001, 120, "$7.50", 0, ["drama", "comedy"]),
    "Cove": ("Mia Lund", 2004, 120, "$10", 0, ["comedy"]),
    "Dune Sea": ("Tom Reed", 2010, 100, None, 1, ["western"]),
}


@pytest.fixture(scope="session")
def films():
    facts = [("Mia Lund", "city", "Leeds"), ("Tom Reed", "city", "York"), ("Tom Reed", "reports to", "Mia Lund")]
    facts += [("Eva Holm", "reports to", "Tom Reed"), ("Mia Lund", "birth date", "1970-03-01")]
    for film, (director, year, weight, price, restored, genres) in FILMS.items():
        cells = {"release year": year, "weight_kg": weight, "price": price, "restored": restored}
        facts += [(film, name, str(cell)) for name, cell in cells.items() if cell is not None]
        facts += [(film, "directed by", director, "credits.csv"), *((film, "genre", genre) for genre in genres)]
        facts += [(film, "copies in stock", str(year - 1990))]
    for number, (film, amount, channel) in enumerate([("Aria", 30, "Web"), ("Aria", 5, "Shop"), ("Bay", 40, "Shop")]):
        facts += [
            (f"sale {number}", *fact) for fact in [("FilmId", film), ("amount", str(amount)), ("channel", channel)]
        ]
    facts += [
        Qualified("Eva Holm", "acted in", "Aria", qualifiers={"role": "Queen"}),
        Qualified("Eva Holm", "works at", "Norbo", qualifiers={"from": "2001", "to": "2009"}),
        Qualified("Eva Holm", "works at", "Kestra", qualifiers={"from": "2010"}),
    ]
    types = dict.fromkeys(FILMS, "film") | dict.fromkeys(["Mia Lund", "Tom Reed", "Eva Holm"], "person")
    types |= {f"sale {number}": "sale" for number in range(3)} | dict.fromkeys(["Norbo", "Kestra"], "firm")
    return build_graph(facts, {name: Entity(name, type_) for name, type_ in types.items()})


@pytest.fixture(scope="session")
def ask(films):
    def answer(query, wording=None, **more):
        return answer_query(films, query, Wording(wording, films), **{"now": datetime(2024, 6, 1)} | more)

    return answer
