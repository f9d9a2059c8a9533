"""A reading must drop nothing of its query, whatever the query."""

import random
from typing import ClassVar

import pytest


class RandomQuery:
    """A random query on the films, with the words that its reading must have."""

    NUMBERS: ClassVar = {
        "film": {"price": "price", "weight_kg": "weight", "copies in stock": "in stock"},
        "sale": {"amount": "amount"},
    }
    TEXTS: ClassVar = {"film": "genre", "person": "city", "sale": "channel"}
    LINKS: ClassVar = {
        "film": [("directed by", "direct", "person"), ("~FilmId", "sale", "sale"), ("~acted in", "act", "person")],
        "person": [
            ("~directed by", "direct", "film"),
            ("reports to", "report", "person"),
            ("~reports to", "report", "person"),
        ],
        "sale": [("FilmId", "film", "film")],
    }
    NAMES: ClassVar = {"film": ["Aria", "Dune Sea"], "person": ["Mia Lund", "Eva Holm"], "sale": ["sale 1"]}

    def __init__(self, rng):
        self.rng, self.words = rng, []

    def constant(self, text=False):
        number = 1000 + len(self.words)
        self.words.append(f"word{number}" if text else str(number))
        return self.words[-1] if text else number

    def steps(self, type_, depth, least=0):
        steps = []
        for _ in range(self.rng.randint(least, 2)):
            relation, word, type_ = self.rng.choice(self.LINKS[type_])
            self.words.append(word)
            steps.append({"relation": relation})
            if depth and self.rng.random() < 0.3:
                steps[-1]["where"] = self.condition(type_, depth - 1)
            if word == "report" and self.rng.random() < 0.3:
                steps[-1]["repeat"] = True
                self.words.append("indirect")
        return steps, type_

    def number(self, type_, depth):
        choice = self.rng.random() if depth else 0
        if choice < 0.6:
            steps, end = self.steps(type_, depth)
            if end == "person":
                steps, end = [*steps, "~directed by"], "film"
            name, word = self.rng.choice(list(self.NUMBERS[end].items()))
            self.words.append(word)
            return {"path": [*steps, name]}
        if choice < 0.7:
            return {"multiply": [self.number(type_, 0), self.constant()]}
        if choice < 0.9:
            over, end = self.steps(type_, depth - 1, least=1)
            return self.aggregate(end, depth - 1) | {"over": over}
        return {"query": {"of": type_, "where": self.condition(type_, 0), "show": self.aggregate(type_, 0)}}

    def aggregate(self, type_, depth):
        name, word = self.rng.choice([("count", ""), ("sum", "total"), ("average", "average")])
        self.words.append(word)
        value = {} if name == "count" else {"value": self.number(type_, 0)}
        where = {"where": self.condition(type_, 0)} if depth and self.rng.random() < 0.5 else {}
        return {"aggregate": name} | value | where

    def condition(self, type_, depth):
        rng = self.rng
        choice = rng.random() * (1 if depth else 0.65)
        if choice < 0.3:
            operator = rng.choice(["is", "is_not", "above", "at_most", "between"])
            against = [self.constant(), self.constant()] if operator == "between" else self.constant()
            return self.number(type_, depth) | {operator: against}
        if choice < 0.65:
            steps, end = self.steps(type_, depth, least=choice > 0.5)
            if choice > 0.58:
                return {"path": steps, "has": rng.random() < 0.5}
            if choice > 0.5:
                self.words.append(name := rng.choice(self.NAMES[end]))
                return {"path": steps, rng.choice(["is", "is_not"]): name}
            self.words.append(self.TEXTS[end])
            operator = rng.choice(["is", "is_not", "contains", "starts_with", "one_of"])
            against = [self.constant(True), self.constant(True)] if operator == "one_of" else self.constant(True)
            return {"path": [*steps, self.TEXTS[end]], operator: against}
        if choice < 0.75:
            return {"not": self.condition(type_, depth - 1)}
        return {rng.choice(["all", "any"]): [self.condition(type_, depth - 1) for _ in range(2)]}

    def query(self):
        rng, type_ = self.rng, self.rng.choice(list(self.TEXTS))
        query = {"of": type_}
        if rng.random() < 0.4:
            self.words.append(name := rng.choice(self.NAMES[type_]))
            steps, type_ = self.steps(type_, 1)
            query = {"entities": name} | ({"path": steps} if steps else {})
        query["where"] = self.condition(type_, 2)
        shape = rng.choice(["things", "totals", "groups", "ask"])
        if shape == "ask":
            return query | {"ask": self.condition(type_, 1)}
        if shape == "totals":
            return query | {"show": [self.aggregate(type_, 1) for _ in range(rng.randint(1, 2))]}
        if shape == "groups":
            self.words.append(self.TEXTS[type_])
            query |= {
                "group": {"path": [self.TEXTS[type_]]},
                "having": {"aggregate": "count", "below": self.constant()},
            }
        else:
            query["show"] = [self.number(type_, 1) for _ in range(rng.randint(1, 2))]
        key = self.aggregate(type_, 1) if shape == "groups" else self.number(type_, 1)
        self.words += ["highest first", "first 37"]
        return query | {"order": key | {"descending": True}, "limit": 37}


@pytest.mark.parametrize("seed", range(4))
def test_a_reading_names_every_constant_and_relation_and_shows_a_not(ask, seed):
    rng = random.Random(seed)
    for _ in range(50):
        writer = RandomQuery(rng)
        query = writer.query()
        answer = ask(query)
        assert [word for word in writer.words if word not in answer.reading] == [], (query, answer.reading)
        assert answer.reading.count("(") == answer.reading.count(")")
        assert answer.text.endswith(".")
        assert ask(query | {"where": {"not": query["where"]}}).reading != answer.reading
