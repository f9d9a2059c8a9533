"""A warm bot, and what is worked out once for it."""

import time

from walktalk.bot import Bot
from walktalk.explain import first_questions
from walktalk.link.search import EntitySearch


class Served:
    def __init__(self, bot: Bot) -> None:
        model = bot.model
        self.bot, self.search, self.since = bot, EntitySearch(model.linker), int(time.time())
        self.questions = first_questions(bot)
        name, talks = model.graph.names[0][:200], not model.settings.talk.get("base_url")  # an endpoint may bill
        for text in (*self.questions[:1], f"I like {name}."):
            bot._answer([{"role": "user", "content": text}], None, talks)
        self.search.find(f"{name} warming", 1)
