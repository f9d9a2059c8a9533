"""Time `Bot.reply` to a question on small schemas, and on the same ones with 1,000 relations.

python benchmarks/question_time.py [DOMAIN ...]

The graphs and questions are those of benchmarks/questions/tune. The further relations are the columns and links of
made-up tables. As in a real conversation, only a question's last message is new; its answer's `paths` are not read.
"""

import csv
import json
import random
import tempfile
from pathlib import Path

from timing import Clock, parser_of, show, show_heading

from walktalk import Bot
from walktalk.settings import Settings
from walktalk.text.encoder import Encoder

DATA = Path(__file__).parent / "questions" / "tune"
RELATIONS, COLUMNS, ROWS = 1000, 20, 15


def rows_of(file):
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def widened(facts, entities):
    """With tables whose columns are in turn a link, a number, a date and one of three words."""
    dice, known = random.Random(0), Encoder.fetch(Settings().encoder).known_words()
    words = [word for word in known[4000:] if word.isascii() and word.isalpha() and len(word) > 4][:5000]
    missing = RELATIONS - len({fact["relation"] for fact in facts})
    tables = dice.sample(words, -(-missing // COLUMNS))
    facts, entities = list(facts), list(entities)
    for table in tables:
        names = [" ".join(dice.sample(words, 2)).title() for _ in range(ROWS)]
        entities += [{"id": f"{table}/{row}", "name": name, "type": table} for row, name in enumerate(names)]
    for column in range(missing):
        table, relation, target = tables[column // COLUMNS], " ".join(dice.sample(words, 2)), dice.choice(tables)
        cells = [
            [f"{target}/{row}" for row in range(ROWS)],
            [str(number) for number in dice.sample(range(10_000), ROWS)],
            [f"{year}-03-14" for year in range(1990, 2020)],
            dice.sample(words, 3),
        ][column % 4]
        facts += [{"head": f"{table}/{row}", "relation": relation, "tail": dice.choice(cells)} for row in range(ROWS)]
    return facts, entities


def bot_of(facts, entities):
    with tempfile.TemporaryDirectory() as scratch:
        files = Path(scratch) / "graph.csv", Path(scratch) / "entities.csv"
        for file, rows in zip(files, (facts, entities), strict=True):
            with file.open("w", encoding="utf-8", newline="") as lines:
                writer = csv.DictWriter(lines, list(rows[0]))
                writer.writeheader()
                writer.writerows(rows)
        return Bot.load(files[0], entities=files[1])


def time_questions(bot, conversations, clock, stage):
    bot.warm_up()
    for messages in conversations:
        if messages[2:]:
            bot.reply(messages[:-2])
        with clock(stage):
            bot.reply(messages)


if __name__ == "__main__":
    parser = parser_of(__doc__)
    parser.add_argument("domains", nargs="*", default=["company", "library", "music"], metavar="DOMAIN")
    clock = Clock()
    for domain in parser.parse_args().domains:
        small = rows_of(DATA / domain / "graph.csv"), rows_of(DATA / domain / "entities.csv")
        cases = (DATA / domain / "cases.jsonl").read_text("utf-8").splitlines()
        conversations = [json.loads(case)["messages"] for case in cases]
        time_questions(bot_of(*small), conversations, clock, "small")
        time_questions(bot_of(*widened(*small)), conversations, clock, "wide")
    show_heading(f"{len(clock.times['small'])} questions, ms")
    show("a small schema", clock.percentiles("small"))
    show(f"{RELATIONS:,} relations", clock.percentiles("wide"))
    show("  times the small one", clock.percentiles("wide") / clock.percentiles("small"))
