"""A LlamaIndex retriever."""

import asyncio
from collections.abc import Sequence
from functools import partial

from walktalk.bot import Bot, K, Names
from walktalk.errors import WalktalkError, needing

with needing("llamaindex"):
    from llama_index.core.callbacks import CallbackManager
    from llama_index.core.llms import ChatMessage, MessageRole
    from llama_index.core.memory import BaseMemory
    from llama_index.core.retrievers import BaseRetriever
    from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode

_ROLES = {
    MessageRole.USER: "user",
    MessageRole.ASSISTANT: "assistant",
    MessageRole.CHATBOT: "assistant",
    MessageRole.MODEL: "assistant",
}


class LlamaIndexRetriever(BaseRetriever):
    """Facts for a query that follows what is in `memory`: the chat engine's own, or a list of messages.

    A question's exact result and its answers come first and, with `related`, other facts fill up to `k`. `relations`
    and `types` are as in `Bot.walk`.
    """

    def __init__(
        self,
        bot: Bot,
        *,
        memory: BaseMemory | list[ChatMessage] | None = None,
        k: int = K,
        related: bool = True,
        relations: Names = None,
        types: Names = None,
        callback_manager: CallbackManager | None = None,
    ) -> None:
        if not isinstance(bot, Bot):
            raise WalktalkError(f"bot must be a Bot, as from Bot.load(SOURCE); not {type(bot).__name__}")
        if not isinstance(memory, BaseMemory | list | None):
            raise WalktalkError(f"memory must be a Memory or a list of ChatMessage, not {type(memory).__name__}")
        super().__init__(callback_manager)
        self._memory, self._k = [] if memory is None else memory, k
        self._find_facts = partial(bot.retrieve, k=k, related=related, relations=relations, types=types)

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        history = self._memory.get_all() if isinstance(self._memory, BaseMemory) else self._memory
        return self._nodes(history, query_bundle.query_str)

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        history = await self._memory.aget_all() if isinstance(self._memory, BaseMemory) else list(self._memory)
        return await asyncio.to_thread(self._nodes, history, query_bundle.query_str)

    def _nodes(self, history: Sequence[ChatMessage], query: str) -> list[NodeWithScore]:
        if not all(isinstance(message, ChatMessage) for message in history):
            raise WalktalkError("memory must be a Memory or a list of ChatMessage; the list holds something else")
        messages = [{"role": _ROLES[m.role], "content": m.content} for m in history if m.role in _ROLES and m.content]
        if messages[-1:] != [asked := {"role": "user", "content": query}]:  # an agent's memory has it already
            messages.append(asked)
        found, nodes = self._find_facts(messages), []
        for fact in found.ranked(self._k):
            metadata = found.metadata(fact)
            hidden = [name for name in metadata if name != "sources" or not fact.sources]
            node = TextNode(id_=fact.id, text=fact.text, metadata=metadata)
            node.excluded_llm_metadata_keys, node.excluded_embed_metadata_keys = hidden, list(metadata)
            nodes.append(NodeWithScore(node=node, score=fact.score))
        return nodes
