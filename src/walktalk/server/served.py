"""A warm bot, and what is worked out once for it."""

import time

from walktalk.bot import Bot
from walktalk.explain import first_questions


class Served:
    """`questions` are those that the page suggests, and `since` is the Unix time at which the model was loaded."""

    def __init__(self, bot: Bot) -> None:
        bot.warm_up()
        self.bot, self.questions, self.since = bot, first_questions(bot), int(time.time())
