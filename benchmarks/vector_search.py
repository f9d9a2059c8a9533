"""A vector store of all facts: each as a sentence, encoded by walktalk's own encoder, in FAISS's exact index."""

import faiss
import numpy as np

from walktalk.text.store import user_store
from walktalk.text.words import readable


class VectorSearch:
    def __init__(self, graph, encoder):
        """The facts' vectors are kept in walktalk's cache."""
        self.graph, self.encoder = graph, encoder
        self.edges = np.flatnonzero(graph.edge_relation & 1 == 0)
        texts = [f"{head} {readable(relation)} {tail}" for head, relation, tail in map(graph.triple, self.edges)]
        self.index = faiss.IndexFlatIP(encoder.dim)
        self.index.add((user_store(encoder, None) or encoder).vectors(texts, label="encoding facts", tile=1024))

    def encode(self, history):
        return self.encoder.vectors([history[-1].content], tile=1)

    def search(self, query, k=25):
        return self.edges[self.index.search(query, k)[1][0]].tolist()

    def routes(self, history, edges):
        """Each fact, turned round if the conversation has its tail and not its head."""
        graph, said = self.graph, " ".join(message.content for message in history).casefold()
        for edge in edges:
            head, relation, tail = graph.fact(edge)
            if said.rfind(graph.names[tail].casefold()) > said.rfind(graph.names[head].casefold()):
                back = np.arange(graph.offsets[tail], graph.offsets[tail + 1])
                edge = int(back[(graph.edge_tail[back] == head) & (graph.edge_relation[back] == 2 * relation + 1)][0])
            yield (edge,)
