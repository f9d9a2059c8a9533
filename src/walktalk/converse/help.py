"""Help: what this graph holds, and questions that it is known to answer."""

from walktalk.converse.decide import Setting
from walktalk.converse.response import Response
from walktalk.converse.samples import Samples
from walktalk.graph.labels import spoken
from walktalk.talk.answers.phrase import how_many
from walktalk.talk.english.wording import listed

TYPES = 5  # that are named
RELATIONS = 8


def help_with(setting: Setting) -> Response:
    graph, scope, samples = setting.graph, setting.scope, Samples(setting)
    declared = samples.declared
    named = declared if len(declared) <= TYPES + 1 else declared[:TYPES]
    counts = [how_many(own.count, samples.words.named_type(own.name)) for own in named]
    counts += [f"{how_many(len(declared) - TYPES, 'other kind')} of thing"] * (len(declared) > len(named))
    labels = [own.label for type_ in samples.types[:TYPES] for own in samples.properties(type_)]
    labels = list(dict.fromkeys(labels or [spoken(name) for name in graph.relations if scope.allows(name)]))
    sentences = [f"This graph has {listed(counts)}."] if counts else []
    if labels:
        whose = "Its" if counts else "This graph's"
        sentences.append(f"{whose} facts include {listed([f'“{label}”' for label in labels[:RELATIONS]])}.")
    if examples := samples.understood(samples.lookups(), samples.counts(), samples.rankings()):
        sentences.append(f"You can ask, for example: {' '.join(f'“{text}”' for text in examples)}")
    return Response("no_entity", " ".join(sentences) or "There are no facts that I may use.")
