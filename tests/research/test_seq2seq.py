"""What `mocha-paper` and the compared talkers share."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from walktalk.graph.routes import spelled_routes
from walktalk.read.dialogue import Dialogue, Message, alternating, cut_turns, read_dialogues
from walktalk.research.talkers.baselines.attn import Attn
from walktalk.research.talkers.baselines.fact import Fact
from walktalk.research.talkers.baselines.gends import GenDS
from walktalk.research.talkers.baselines.hred import Hred
from walktalk.research.talkers.paper.talker import PaperMocha
from walktalk.research.talkers.seq2seq.beam import beam_search
from walktalk.research.talkers.seq2seq.collector import Collector
from walktalk.research.vocabulary import END, UNKNOWN, Vocabulary, detokenise
from walktalk.talk.talker import Brief, Draft
from walktalk.training.learners import Lesson

COPYING = [PaperMocha, GenDS]
ALL = [*COPYING, Attn, Hred, Fact]


def said(*texts):
    return [Message(role="user", content=text) for text in texts]


@pytest.fixture(scope="module")
def turns(sample, graph):
    return cut_turns(read_dialogues(sample / "dialogues.jsonl")[:60], graph)[0]


@pytest.fixture(scope="module")
def trained(turns, parts):
    """Each talker after a few steps, with its losses."""
    talkers = {}
    for kind in ALL:
        torch.manual_seed(0)
        covered = {"meta_paths": len(parts[0].types)} if kind is PaperMocha else {}  # one to end in each type
        talker = kind(*parts, kind.Settings(embedding=24, hidden=32, reply_tokens=12, history_tokens=16, **covered))
        talker.fit_statistics(turns, None)
        examples = talker.examples([Lesson(t.history, (), t.reply, t.labels) for t in turns[:24]], None, True)
        optimizer, losses = torch.optim.Adam(talker.parameters(), 0.03), []
        for _ in range(25):
            optimizer.zero_grad()
            (loss := talker(examples)).backward()
            optimizer.step()
            losses.append(loss.item())
        talkers[kind] = talker.eval(), losses
    return talkers


@pytest.mark.parametrize("kind", ALL)
def test_it_learns_and_is_the_same_after_loading(kind, trained, tmp_path, parts):
    talker, losses = trained[kind]
    assert losses[-1] < losses[0] / 2
    talker.save(tmp_path)
    fresh = kind(*parts, talker.settings).eval()
    fresh.load(tmp_path)
    brief = Brief(said("Who directed Ponyo?"), ())
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda _: list(fresh.drafts(brief)), range(2))) == [list(talker.drafts(brief))] * 2


@pytest.mark.parametrize("kind", ALL)
@pytest.mark.parametrize("text", ["", "Ponyo " * 16_000, "千与千寻是谁导演的？"], ids=["empty", "long", "chinese"])
def test_any_history_gets_short_distinct_drafts(kind, text, trained):
    texts = [draft.text for draft in trained[kind][0].drafts(Brief(said(text), ()))]
    assert 1 <= len(set(texts)) == len(texts) <= 5
    assert all(0 < len(text) < 500 and "<" not in text for text in texts)


@pytest.mark.parametrize("kind", COPYING)
def test_words_and_entities_sum_to_one_and_every_candidate_has_some(kind, trained):
    talker = trained[kind][0]
    texts = ["Who directed Ponyo?", "Tell me about Lord Yupa", "Hello"]
    offer = talker.offer([talker.example(said(text), "assistant", None, False) for text in texts])
    words, entities = (part.exp() for part in talker.log_probs(torch.randn(3, 64), offer))
    torch.testing.assert_close(words.sum(1) + entities.sum(1), torch.ones(3))
    assert torch.equal(entities > 0, offer.entities >= 0)
    assert (offer.entities >= 0).any(1).tolist() == [True, True, False]


@pytest.mark.parametrize(("covering", "copied"), [(True, True), (False, False)])
def test_a_type_that_is_seldom_named_can_be_copied_only_if_the_meta_paths_cover_it(covering, copied, parts, graph):
    films = ["Ponyo", "Porco Rosso", "Spirited Away", "Pom Poko"]
    talks = [["fantasy", *films]] * 2 + [[*films[:2], "Hayao Miyazaki"]]
    talker = PaperMocha(*parts, PaperMocha.Settings(embedding=8, hidden=8, meta_paths=2, covering=covering)).eval()
    talker.fit_statistics(cut_turns([Dialogue(messages=alternating(talk)) for talk in talks], graph)[0], None)
    offer = talker.offer([talker.example(said("Who directed Ponyo?"), "assistant", None, False)])
    chances = dict(
        zip(offer.entities[0].tolist(), talker.log_probs(torch.zeros(1, 16), offer)[1][0].exp(), strict=True)
    )
    assert chances[graph.find("Ponyo")[0]] > 0
    assert (chances[graph.find("Hayao Miyazaki")[0]] > 0) == copied


@pytest.mark.parametrize("kind", COPYING)
def test_a_copied_entity_comes_whole_with_its_fact(kind, trained, graph):
    drafts = list(trained[kind][0].drafts(Brief(said("Who directed Spirited Away?"), ())))
    facts = [(draft.text, graph.triple(edge)) for draft in drafts for (edge,) in draft.evidence]
    assert facts
    assert all(head == "Spirited Away" and tail in text for text, (head, _, tail) in facts)


def test_the_hierarchical_encoder_has_a_state_for_each_utterance_and_is_trained_and_kept(turns, tmp_path, parts):
    settings = PaperMocha.Settings(embedding=8, hidden=16, transe=4, reply_tokens=6, hierarchical=True)
    talker, fresh = PaperMocha(*parts, settings).eval(), PaperMocha(*parts, settings).eval()
    talker.fit_statistics(turns[:20], None)
    histories = said("I like Ponyo.", "Me too.", "Who directed it?"), said("Hello")
    batch = [talker.example(history, "assistant", "Hayao Miyazaki did.", True) for history in histories]
    context = talker.encode(batch)
    assert context.real.sum(1).tolist() == [3, 1]
    torch.testing.assert_close(context.first, context.states[[0, 1], [2, 0]])
    talker(batch).backward()
    assert talker.conversation.weight_hh_l0.grad.any()
    talker.save(tmp_path)
    fresh.load(tmp_path)
    assert list(fresh.drafts(Brief(histories[0], ()))) == list(talker.drafts(Brief(histories[0], ())))


def test_a_spelled_name_takes_its_route_from_the_brief(trained, graph, monkeypatch):
    talker = trained[Attn][0]
    monkeypatch.setattr(talker, "write", lambda _: [Draft("It is Hayao Miyazaki's.", ())])
    facts = [("Ponyo", "release year", "2008"), ("Ponyo", "directed by", "Hayao Miyazaki")]
    year, director = (spelled_routes(graph, [fact])[0] for fact in facts)
    [draft] = talker.drafts(Brief(said("Ponyo"), [(year, 0.6), (director, 0.4)]))
    assert draft.evidence == [director]


def test_the_collector_puts_recent_names_first_and_keeps_to_its_cap(linker, graph, turns):
    collector = Collector(graph, linker, most=8)
    collector.fit_statistics(turns)
    found = collector.collect(said("I like Porco Rosso.", "And Ponyo?"))
    assert [graph.names[entity] for entity in found.entities[:2]] == ["Ponyo", "Porco Rosso"]
    assert len(set(found.entities.tolist())) == 8
    assert graph.edge_tail[found.edges[2:]].tolist() == found.entities[2:].tolist()
    assert len(set(found.relations[2:].tolist())) >= 3


def test_a_turn_does_not_find_its_own_reply_in_the_counts(linker, turns, graph):
    collector, turn = Collector(graph, linker, most=50), turns[0]
    collector.fit_statistics([turn])
    assert collector.collect(turn.history).counts.any()
    assert not collector.collect(turn.history, turn.reply.content).counts.any()


def test_the_length_power_lets_a_longer_reply_win():
    chances = {(): {5: 0.5, 6: 0.3, UNKNOWN: 0.2}, (5,): {END: 1.0}, (6,): {7: 1.0}, (6, 7): {8: 1.0}}
    chances |= {(6, 7, 8): {END: 1.0}}

    def step(replies, states):
        return torch.tensor([[chances[reply].get(n, 0.0) for n in range(9)] for reply in replies]).log(), states

    assert beam_search(step, torch.zeros(1, 1), 3, 10, length_power=0) == [(5,), (6, 7, 8)]
    assert beam_search(step, torch.zeros(1, 1), 3, 10, length_power=1) == [(6, 7, 8), (5,)]


def test_words_come_back_spaced_and_cased():
    vocabulary = Vocabulary.count(["Well, I like Paris. It costs $5, well over 2%!"], most=100, min_count=1)
    numbers = vocabulary.encode("WELL , i like paris . it costs $ 5 , well over 2 % !")
    assert detokenise((vocabulary[n], False) for n in numbers) == "Well, I like Paris. It costs $5, well over 2%!"
    assert vocabulary.encode("Rome") == [UNKNOWN]
