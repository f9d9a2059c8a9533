"""Names that a message matches by chance. A large graph has many, such as a tag "director"; a small world has none."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np

from walktalk.understand.parser.candidates import Candidate
from walktalk.understand.parser.features import Scene
from walktalk.understand.parser.form import Known
from walktalk.understand.parser.grammar import KEYWORDS
from walktalk.understand.parser.lexicon import RELATED, STEM, TARGET
from walktalk.understand.parser.stage import Stage


def distractors(scene: Scene, actions: Sequence[int], stage: Stage, random: Random) -> list[Candidate]:
    """Other values of the graph, as if spelled like a word of the schema, a name that is used, or any other word."""
    nodes = [action - KEYWORDS for action in actions]
    items = [at - scene.first_type for at in nodes if scene.first_type <= at < scene.first_candidate]
    taken = {at for one in scene.candidates if one.traits.get("confidence") for at in range(*one.span)}
    matched = scene.matches[:, items][..., [STEM, RELATED, TARGET]].max(axis=(1, 2), initial=0) > 0.7
    words = [at for at in np.flatnonzero(matched & scene.message.is_content).tolist() if at not in taken]
    used = [scene.candidates[at - scene.first_candidate] for at in nodes if at >= scene.first_candidate]
    fields = [own for own in scene.fields if own.kind in ("text", "link") and own.about and own.about.walked]
    known = {entity for one in scene.candidates if isinstance(one.value, Known) for entity in one.value.entities}
    found: list[tuple[tuple[int, int], dict[str, float]]] = []
    for at in words if fields else ():
        if random.random() < 0.7:
            whole = random.random() < 0.7
            confidence = random.uniform(0.5, 0.72) if whole else random.uniform(0.1, 0.4)
            traits = {"confidence": confidence, "whole": whole, "coverage": 1 if whole else 0.4, "rarity": 0.3}
            found.append(((at, at + 1), traits | {"verbatim": whole and random.random() < 0.6}))
    for one in used if fields else ():
        if one.types and one.traits.get("whole") and random.random() < 0.4:
            found.append((one.span, one.traits | {"confidence": one.traits["confidence"] - random.choice((0, 0.02))}))
    made = _titles(scene, taken | {*words}, known, stage, random)
    for span, traits in found:
        node = random.choice(stage.catalog.column(random.choice(fields)).nodes.tolist())
        if node >= 0 and node not in known:
            other = stage.values.things(Known((node,), (stage.catalog.graph.names[node],)), span)
            if not any(one.span == span and (one.holders | one.fits) & other.holders for one in used):
                made.append(replace(other, traits=traits))
    return made


def _titles(scene: Scene, taken: set[int], known: set[int], stage: Stage, random: Random) -> list[Candidate]:
    """Among thousands of films or songs, most common words are a title or a part of one."""
    catalog, message = stage.catalog, scene.message
    taken |= {at for one in scene.candidates for at in range(*one.span)}
    free = [at for at in np.flatnonzero(message.is_content).tolist() if at not in taken]
    kind = max(catalog.types, key=lambda name: len(catalog.fields_of(name)))
    things = [thing for thing in catalog.schema.members(kind).tolist() if thing not in known]
    count, found = min(len(free), len(things), random.randint(0, 1 + len(free) // 3)), []
    for at, thing in zip(random.sample(free, count), random.sample(things, count), strict=True):
        whole = random.random() < 0.5
        traits = {"confidence": random.uniform(0.15, 0.65 if whole else 0.35), "coverage": 1 if whole else 0.4}
        title = stage.values.things(Known((thing,), (catalog.graph.names[thing],)), (at, at + 1))
        found.append(replace(title, traits=traits | {"whole": whole, "rarity": random.uniform(0.2, 0.5)}))
    return found
