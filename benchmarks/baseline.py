"""The paper's AttnIO in PyTorch Geometric, with ALBERT from transformers. It takes `attnio-paper`'s weights."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric.data import Batch, Data
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import scatter, softmax
from transformers import AutoModel, AutoTokenizer

from walktalk.research.sampling import subgraph
from walktalk.text.encoder import MAX_TOKENS

N_MAX = 1000


class Albert:
    def __init__(self, name):
        self.tokenizer = AutoTokenizer.from_pretrained(name, truncation_side="left")
        self.model = AutoModel.from_pretrained(name, add_pooling_layer=False).eval()

    @torch.no_grad()
    def __call__(self, texts):
        tokens = self.tokenizer(texts, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
        return self.model(**tokens).last_hidden_state[:, 0]


def text_of(history):
    return " ".join(message.content for message in history[-3:])


class Inflow(MessagePassing):
    def __init__(self, dim, heads, context):
        super().__init__(aggr="add")
        self.shape = (-1, heads, dim // heads)
        self.w_m, self.w_q, self.w_k = (nn.Linear(dim, dim, bias=False) for _ in range(3))
        self.w_h = nn.Linear(dim + context, dim, bias=False)

    def forward(self, h, r, edge_index, context, turn):
        gathered, dim = self.propagate(edge_index, h=h, q=self.w_q(h), r=r), h.shape[1]
        return F.linear(gathered, self.w_h.weight[:, :dim]) + F.linear(context, self.w_h.weight[:, dim:])[turn]

    def message(self, h_j, q_i, r, index, size_i):
        x = h_j + r
        alpha = softmax(F.leaky_relu((q_i * self.w_k(x)).view(self.shape).sum(-1)), index, num_nodes=size_i)
        return (alpha[..., None] * self.w_m(x).view(self.shape)).flatten(1)


class Outflow(nn.Module):
    def __init__(self, dim, heads, context):
        super().__init__()
        self.shape = (-1, heads, dim // heads)
        self.w_init = nn.Linear(context, dim, bias=False)
        self.w_q, self.w_k = (nn.Linear(dim, dim, bias=False) for _ in range(2))

    def forward(self, h, r, edge_index, attention):
        head, tail = edge_index
        logits = (self.w_q(h).index_select(0, head) * self.w_k(h.index_select(0, tail) + r)).view(self.shape).sum(-1)
        flow = softmax(F.leaky_relu(logits), head, num_nodes=len(h)).mean(1) * attention[head]
        return scatter(flow, tail, dim_size=len(h)), flow


class Baseline(nn.Module):
    """Two hops from one given start."""

    def __init__(self, graph, n_max=N_MAX, dim=80, heads=5, context=768):
        super().__init__()
        self.graph, self.n_max, self.rng = graph, n_max, np.random.default_rng(0)
        self.entities = nn.Parameter(0.3 * torch.randn(graph.size, dim))
        self.relations = nn.Parameter(0.3 * torch.randn(2 * len(graph.relations) + 1, dim))
        self.inflow, self.outflow = Inflow(dim, heads, context), Outflow(dim, heads, context)

    def around(self, start, keep=()):
        """The subgraph, with each node's self-loop after the graph's own edges."""
        graph = self.graph
        edges, heads = subgraph(graph, np.array([start]), 2, self.n_max, self.rng, keep)
        entities, places = np.unique(np.r_[heads, graph.edge_tail[edges], start], return_inverse=True)
        loops = np.arange(len(entities))
        arrays = {
            "entities": entities,
            "edge_index": np.hstack([places[:-1].reshape(2, -1), [loops, loops]]),
            "kinds": np.r_[graph.edge_relation[edges], np.full(len(loops), 2 * len(graph.relations))],
            "edges": edges,
            "start": (loops == places[-1]).astype(np.float32),
        }
        return Data(num_nodes=len(loops), **{name: torch.from_numpy(array) for name, array in arrays.items()})

    def forward(self, data, context, turn):
        h, r = self.entities.index_select(0, data.entities), self.relations.index_select(0, data.kinds)
        nodes, edges = [data.start], []
        for _ in range(2):
            h = self.inflow(h, r, data.edge_index, context, turn)
            on_nodes, on_edges = self.outflow(h, r, data.edge_index, nodes[-1])
            nodes.append(on_nodes)
            edges.append(on_edges)
        return nodes, edges

    def loss(self, routes, contexts):
        """Equation 11, for one labelled route a turn."""
        paths = [self.graph.entities_on(route) for route in routes]
        data = Batch.from_data_list([self.around(path[0], route) for path, route in zip(paths, routes, strict=True)])
        nodes, _ = self(data, contexts, data.batch)
        wanted = torch.tensor([[path[1], path[-1]] for path in paths])[data.batch]
        return -sum((nodes[t + 1][data.entities == wanted[:, t]] + 1e-12).log().sum() for t in range(2)) / len(paths)

    @torch.no_grad()
    def walk(self, start, context, k=25):
        """Equations 9 and 10: the best routes, with their scores."""
        graph, data = self.graph, self.around(start)
        nodes, flows = self(data, context[None], torch.zeros(data.num_nodes, dtype=torch.long))
        edges, (_, first, second) = data.edges.numpy(), (each.numpy() for each in nodes)
        head, tail = data.edge_index[:, : len(edges)].numpy()
        begins = data.start.numpy()[head] > 0
        ones = np.flatnonzero(begins)
        ones = ones[np.argsort(flows[0].numpy()[ones], kind="stable")]
        way_in = np.full(data.num_nodes, -1)
        way_in[tail[ones]] = ones  # of parallel edges, the strongest is written last
        ones = ones[way_in[tail[ones]] == ones]
        twos = np.flatnonzero(~begins & (data.start.numpy()[tail] == 0))
        twos = twos[graph.may_follow(edges[way_in[head[twos]]], edges[twos])]
        scores = np.r_[first[tail[ones]] * second[tail[ones]], first[head[twos]] * second[tail[twos]]]
        carried = np.r_[np.zeros(len(ones)), flows[1].numpy()[twos]]
        best = np.argpartition(-scores, min(4 * k, len(scores) - 1))[: 4 * k]
        found = {}
        for at in best[np.lexsort((-carried[best], -scores[best]))].tolist():
            hops = [ones[at]] if at < len(ones) else [way_in[head[twos[at - len(ones)]]], twos[at - len(ones)]]
            found.setdefault(tuple(tail[hops]), (tuple(edges[hops].tolist()), float(scores[at])))
        return list(found.values())[:k]
