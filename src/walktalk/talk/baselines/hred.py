"""`hred` (Serban et al., 2016): a GRU over each utterance and another over the conversation, and no graph."""

from collections.abc import Sequence

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from walktalk.link import Linker
from walktalk.nn.recurrent import Context, padded, run_rnn
from walktalk.talk.seq2seq.batch import Example
from walktalk.talk.seq2seq.settings import Seq2SeqSettings
from walktalk.talk.seq2seq.talker import Seq2Seq
from walktalk.text.vocabulary import PAD


class Hred(Seq2Seq):
    def __init__(self, linker: Linker, settings: Seq2SeqSettings) -> None:
        super().__init__(linker, settings)
        self.conversation = nn.GRU(settings.hidden, settings.hidden, batch_first=True)

    def encode(self, batch: Sequence[Example]) -> Context:
        tokens = padded([utterance for example in batch for utterance in example.utterances])
        _, utterances = run_rnn(self.encoder, self.embed(tokens), tokens != PAD)  # [utterances, H]
        sizes = [len(example.utterances) for example in batch]
        turns = pad_sequence(list(torch.split(utterances, sizes)), batch_first=True)  # [B, most utterances, H]
        _, conversation = run_rnn(self.conversation, turns, padded([[1] * size for size in sizes]) > 0)  # [B, H]
        return Context.of_vector(conversation)
