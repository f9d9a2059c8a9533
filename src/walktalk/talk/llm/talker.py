"""From a brief to a chat model's draft."""

import logging
import re
import unicodedata
from collections.abc import Iterator

from walktalk.errors import needing
from walktalk.graph import Graph
from walktalk.talk.llm.chat import Chat, ChatError
from walktalk.talk.llm.endpoint import EndpointChat
from walktalk.talk.llm.prompt import build_prompt
from walktalk.talk.llm.settings import LlmSettings
from walktalk.talk.plain import PlainTalker
from walktalk.talk.talker import Brief, Draft, Talker

MOST_FACT_CHARACTERS = 4000
_THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_NOT_PROSE = re.compile(r'\{\s*"|```')

logger = logging.getLogger(__name__)


class LlmTalker(Talker):
    """Gives a chat model the facts as sentences, since small models misread the direction of a bare triple."""

    Settings = LlmSettings
    settings: LlmSettings

    def __init__(self, graph: Graph, settings: LlmSettings) -> None:
        super().__init__(graph, settings)
        self._chat = EndpointChat(settings) if settings.base_url else _local_chat(settings)

    def drafts(self, brief: Brief) -> Iterator[Draft]:
        """One draft, or a warning and none."""
        if not brief.answer:
            return
        facts = next(PlainTalker(self.graph, self.settings).drafts(brief))
        try:
            if len(facts.text) > MOST_FACT_CHARACTERS:
                raise ChatError(f"the facts are longer than {MOST_FACT_CHARACTERS:,} characters")
            text = _prose(self._chat.complete(build_prompt(brief.history, facts.text)))
        except Exception as error:  # whatever a model or its client raises, the turn still has the plain sentence
            cause = error if isinstance(error, ChatError) else type(error).__name__
            logger.warning("the llm talker gave no reply, so the plain one is used: %s", cause)
        else:
            yield Draft(text, facts.evidence)


def _local_chat(settings: LlmSettings) -> Chat:
    with needing("local-llm"):  # an endpoint needs no torch
        from walktalk.talk.llm.local import LocalChat
    return LocalChat(settings)


def _prose(reply: str) -> str:
    """The reply on one line, without a reasoning model's thoughts."""
    text = " ".join(_THOUGHTS.sub("", reply).split())
    if not text:
        raise ChatError("the reply is empty")
    if _NOT_PROSE.match(text) or any(unicodedata.category(letter) == "Cc" for letter in text):
        raise ChatError("the reply is not plain text")
    return text
