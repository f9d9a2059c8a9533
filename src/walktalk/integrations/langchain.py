"""A LangChain retriever."""

from collections.abc import Mapping, Sequence
from typing import Any

from walktalk.bot import Bot, K
from walktalk.errors import WalktalkError, needing

with needing("langchain"):
    from langchain_core.documents import Document
    from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, convert_to_messages
    from langchain_core.prompt_values import PromptValue
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables import RunnableConfig, run_in_executor

Query = str | BaseMessage | Sequence[Any] | Mapping[str, Any] | PromptValue

_HISTORY, _QUESTION = ("chat_history", "history", "messages"), ("input", "question", "query")
_ROLES = ("human", "user", "ai", "assistant", "system", "developer", "tool", "function")


class LangChainRetriever(BaseRetriever):
    """Facts for a string, a list of messages, or a dict of `input` and `chat_history`.

    A question's exact result and its answers come first and, with `related`, other facts fill up to `k`. `relations`
    and `types` are as in `Bot.walk`.
    """

    bot: Bot
    k: int = K
    related: bool = True
    relations: Sequence[str] | None = None
    types: Sequence[str] | None = None

    def invoke(self, input: Query, config: RunnableConfig | None = None, **kwargs: Any) -> list[Document]:
        return super().invoke(input, config, **kwargs)  # type: ignore[arg-type]  # the base passes on any input

    async def ainvoke(self, input: Query, config: RunnableConfig | None = None, **kwargs: Any) -> list[Document]:
        return await super().ainvoke(input, config, **kwargs)  # type: ignore[arg-type]

    def _get_relevant_documents(self, query: Query, *, k: int | None = None, **_: Any) -> list[Document]:
        k = self.k if k is None else k
        found = self.bot.retrieve(_spoken(query), k, related=self.related, relations=self.relations, types=self.types)
        return [Document(fact.text, id=fact.id, metadata=found.metadata(fact)) for fact in found.ranked(k)]

    async def _aget_relevant_documents(self, query: Query, *, k: int | None = None, **_: Any) -> list[Document]:
        return await run_in_executor(None, self._get_relevant_documents, query, k=k)


def _spoken(query: Query) -> list[dict[str, str]]:
    """What the user and the assistant said: no system prompt, tool call or picture."""
    parts: list[Any] = [query]
    if isinstance(query, Mapping) and "content" not in query:
        parts = [next((query[key] for key in keys if key in query), None) for keys in (_HISTORY, _QUESTION)]
        if parts == [None, None]:
            raise WalktalkError(f"a dict needs `input`, and perhaps `chat_history`; this one has {list(query)}")
    try:
        messages = [message for part in parts if part is not None for message in convert_to_messages(_listed(part))]
    except (ValueError, NotImplementedError, TypeError) as error:
        raise WalktalkError(
            f"the chat history must be messages or (question, answer) pairs: {str(error).splitlines()[0]}"
        ) from error
    roles = (
        "user" if isinstance(m, HumanMessage) else "assistant" if isinstance(m, AIMessage) else getattr(m, "role", "")
        for m in messages
    )
    return [
        {"role": role, "content": str(message.text)}
        for role, message in zip(roles, messages, strict=True)
        if role == "user" or (role == "assistant" and message.text and not getattr(message, "tool_calls", None))
    ]


def _listed(part: Any) -> Any:
    if isinstance(part, PromptValue):
        return part
    items = [part] if isinstance(part, str | BaseMessage | Mapping) else part
    return [message for item in items for message in _unpaired(item)]


def _unpaired(item: Any) -> list[Any]:
    """Two texts are a question and its answer, unless the first is a role. The answer may be None."""
    match item:
        case (str() as question, str() | None as answer) if question not in _ROLES:
            return [HumanMessage(question), AIMessage(answer or "")]
    return [item]
