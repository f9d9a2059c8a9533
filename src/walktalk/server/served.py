"""A warm bot, and what is worked out once for it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import HTTPException

from walktalk.bot import Bot
from walktalk.explain import first_questions
from walktalk.store.snapshot import Snapshot


class Served:
    """`questions` are those that the page suggests, and `since` is the Unix time at which the model was loaded."""

    def __init__(self, bot: Bot, loaded_from: Snapshot) -> None:
        bot.warm_up()
        self.bot, self.questions, self.since = bot, first_questions(bot), int(time.time())
        self._mapped, self._spoiled = loaded_from.mapped(), False

    def is_spoiled(self) -> bool:
        """Whether an array that the bot maps has been written over, so that it would misread its graph or crash."""
        if self._mapped.overwritten():
            self._spoiled = True  # for good, even if the file is then deleted
        return self._spoiled

    def check(self) -> None:
        """Refuse the request if the model is spoiled."""
        if self.is_spoiled():
            raise HTTPException(503, "the model's files are being replaced; try again", {"Retry-After": "1"})

    @contextmanager
    def checked_bot(self) -> Iterator[Bot]:
        """The bot, for work whose result is thrown away if the model is spoiled by the time that it ends."""
        self.check()
        try:
            yield self.bot
        finally:
            self.check()
