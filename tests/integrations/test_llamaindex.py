import asyncio

import pytest
from llama_index.core.chat_engine import CondensePlusContextChatEngine, ContextChatEngine
from llama_index.core.llms import ChatMessage, MockLLM
from llama_index.core.memory import Memory
from llama_index.core.postprocessor import SimilarityPostprocessor
from llama_index.core.query_engine import RetrieverQueryEngine

from walktalk import WalktalkError
from walktalk.integrations import LlamaIndexRetriever

FACT = "Ponyo was directed by Hayao Miyazaki."


@pytest.mark.parametrize("engine", [ContextChatEngine, CondensePlusContextChatEngine])
@pytest.mark.parametrize("wait", [False, True], ids=["sync", "async"])
def test_a_chat_engine_follows_up_through_its_memory(untrained, engine, wait):
    memory = Memory.from_defaults()
    retriever = LlamaIndexRetriever(untrained, memory=memory)
    chat = engine.from_defaults(retriever, llm=MockLLM(max_tokens=3), memory=memory, skip_condense=True)
    texts = ["Who directed it?", "When was Ponyo released?", "Who directed it?"]

    async def converse():
        return [await chat.achat(text) for text in texts]

    replies = asyncio.run(converse()) if wait else [chat.chat(text) for text in texts]
    firsts = [[found.text for found in reply.source_nodes[:1]] for reply in replies]
    assert firsts == [[], ["Ponyo was released in 2008."], [FACT]]
    chat.reset()
    assert retriever.retrieve("Who directed it?") == []


def test_a_list_is_read_afresh_and_only_for_what_was_said(untrained):
    history = []
    retriever = LlamaIndexRetriever(untrained, memory=history)
    history += [
        ChatMessage("I loved Ponyo"),
        ChatMessage("Porco Rosso", role="system"),
        ChatMessage(None, role="assistant"),
        ChatMessage("Porco Rosso", role="tool"),
        ChatMessage("Who directed it?"),
    ]
    assert retriever.retrieve("Who directed it?")[0].text == FACT
    assert asyncio.run(retriever.aretrieve("Who directed it?"))[0].text == FACT


def test_the_llm_reads_the_sentence_and_its_source_alone(films):
    engine = RetrieverQueryEngine.from_args(LlamaIndexRetriever(films), llm=MockLLM())  # it repeats its prompt
    reply = engine.query("Who directed Film Bara?")
    found = reply.source_nodes[0]
    assert (found.node_id, found.score) == (found.metadata["id"], found.metadata["score"])
    assert found.metadata["entity_ids"] == ["f0", "p1"]
    assert "sources: ['reel 0']\n\nFilm Bara was directed by Ada Brandt." in reply.response
    assert "entity_ids" not in reply.response


def test_the_llm_reads_an_exact_result_first(films):
    engine = RetrieverQueryEngine.from_args(LlamaIndexRetriever(films, k=3), llm=MockLLM())
    reply = engine.query("Which films did Ada Brandt direct?")
    assert (len(reply.source_nodes), reply.source_nodes[0].metadata["table"]["total"]) == (3, 42)
    assert '["Film Mysi"]' in reply.response


def test_a_cutoff_of_a_half_keeps_the_answers(untrained):
    found = LlamaIndexRetriever(untrained, k=8).retrieve("I loved Ponyo")
    kept = SimilarityPostprocessor(similarity_cutoff=0.5).postprocess_nodes(found)
    assert 0 < len(kept) < len(found) == 8
    assert kept == LlamaIndexRetriever(untrained, related=False).retrieve("I loved Ponyo")


def test_bad_input_is_refused(untrained):
    with pytest.raises(WalktalkError, match=r"Bot\.load"):
        LlamaIndexRetriever("films.csv")
    for memory in ("I loved Ponyo", ["I loved Ponyo"]):
        with pytest.raises(WalktalkError, match="list of ChatMessage"):
            LlamaIndexRetriever(untrained, memory=memory).retrieve("Who directed it?")
