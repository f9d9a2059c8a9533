import asyncio
import json

import pytest
from langchain_core.language_models import ParrotFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompt_values import ChatPromptValue
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnablePassthrough
from langchain_core.tools import create_retriever_tool

from walktalk import WalktalkError
from walktalk.integrations import LangChainRetriever

HISTORY, QUESTION = [HumanMessage("I loved Ponyo"), AIMessage("It is a fine film.")], "Who directed it?"
FACT = "Ponyo was directed by Hayao Miyazaki."
CALL = AIMessage("Let me look up Porco Rosso.", tool_calls=[{"name": "search", "args": {}, "id": "1"}])


@pytest.fixture
def retriever(untrained):
    return LangChainRetriever(bot=untrained)


@pytest.mark.parametrize(
    "query",
    [
        "Who directed Ponyo?",
        HumanMessage([{"type": "text", "text": "Who directed Ponyo?"}, {"type": "image", "base64": "AA=="}]),
        [SystemMessage("You know Porco Rosso."), *HISTORY, HumanMessage(QUESTION)],
        [*HISTORY, HumanMessage(QUESTION), CALL, ToolMessage("Porco Rosso", tool_call_id="1")],
        [("human", "I loved Ponyo"), ("ai", "Good."), ("human", QUESTION)],
        [{"role": "user", "content": "I loved Ponyo"}, {"role": "user", "content": QUESTION}],
        {"input": QUESTION, "chat_history": HISTORY},
        {"input": "Who directed Ponyo?", "chat_history": []},
        {"input": QUESTION, "chat_history": [("Who directed Porco Rosso?", "Miyazaki."), ["I loved Ponyo", None]]},
        [("When was Ponyo released?", "In 2008."), QUESTION],
        {"question": QUESTION, "history": HISTORY},
        {"messages": [*HISTORY, HumanMessage(QUESTION)]},
        ChatPromptValue(messages=[*HISTORY, HumanMessage(QUESTION)]),
    ],
)
def test_each_way_to_pass_a_conversation(retriever, query):
    documents = retriever.invoke(query)
    assert documents[0].page_content == FACT
    assert asyncio.run(retriever.ainvoke(query)) == documents


def test_a_document_carries_the_fact(films):
    [document] = LangChainRetriever(bot=films, related=False).invoke("Who directed Film Bara?")
    assert json.loads(json.dumps(document.metadata)) == {
        "id": document.id,
        "triples": [["Film Bara", "directed by", "Ada Brandt"]],
        "entity_ids": ["f0", "p1"],
        "sources": ["reel 0"],
        "score": pytest.approx(0.9, abs=0.1),
        "is_answer": True,
        "status": "answered",
        "total": 1,
    }


def test_an_exact_result_comes_first_with_its_table(films):
    first, second = LangChainRetriever(bot=films, k=2).invoke("How many films did Ada Brandt direct?")
    assert ("42" in first.page_content, first.metadata["table"]["rows"]) == (True, [[42]])
    assert films.query(first.metadata["query"]).reading == first.metadata["reading"]
    assert first.metadata.keys() - second.metadata.keys() == {"table", "query", "reading"}
    assert first.metadata["score"] >= second.metadata["score"]


def test_in_a_chain(retriever):
    prompt = ChatPromptTemplate([("placeholder", "{chat_history}"), ("human", "{context} / {input}")])
    context = retriever | (lambda documents: " ".join(document.page_content for document in documents[:1]))
    chain = RunnablePassthrough.assign(context=context) | prompt | ParrotFakeChatModel() | StrOutputParser()
    asked = {"input": QUESTION, "chat_history": HISTORY}
    assert chain.batch([asked, {"input": QUESTION}]) == [f"{FACT} / {QUESTION}", f" / {QUESTION}"]

    async def events():
        return {event["event"]: event["data"] async for event in chain.astream_events(asked)}

    assert asyncio.run(events())["on_retriever_end"]["output"][0].page_content == FACT


def test_as_an_agents_tool(retriever):
    assert create_retriever_tool(retriever, "graph", "Facts.").invoke({"query": "Who directed Ponyo?"}).startswith(FACT)


def test_k_is_the_retrievers_or_the_calls(films):
    retriever, question = LangChainRetriever(bot=films, k=3), "Which films did Ada Brandt direct?"
    lists = retriever.invoke(question), retriever.invoke(question, k=30), asyncio.run(retriever.ainvoke(question, k=4))
    assert list(map(len, lists)) == [3, 30, 4]


@pytest.mark.parametrize(
    "query", [{"text": "Ponyo"}, 7, [7], {"input": "x", "chat_history": [("Who?", "Him.", "Oh.")]}]
)
def test_bad_input_is_refused(retriever, query):
    with pytest.raises(WalktalkError, match="history"):
        retriever.invoke(query)
