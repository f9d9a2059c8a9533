"""Give a model folder a newer graph, with no retraining."""

import gc
from pathlib import Path
from typing import Any, Unpack, cast

from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.change import Change
from walktalk.read import File, Layout, read_graph
from walktalk.store.folder import read_manifest, staging
from walktalk.store.model import load_model, save_model


def update(
    model: File,
    graph: object,
    *,
    entities: object = None,
    aliases: object = None,
    examples: object = None,
    force: bool = False,
    **layout: Unpack[Layout],
) -> dict[str, Any]:
    """Swap the graph of a model folder in one step, and return what changed. Its aliases and examples stay.

    So do the `include` and `exclude` that it was last read with, unless they are given again.
    Losing most of its facts, or of its entities' names, needs `force`.
    """
    folder = Path(model)
    manifest = read_manifest(folder)  # refuse what is not a model before the graph is read, which can take minutes
    given = {key: value for key, value in layout.items() if value or key not in manifest.selection}
    layout = cast(Layout, manifest.selection | given)
    new = read_graph(graph, entities, layout)
    with staging(folder) as staged:
        report = _replace_graph(folder, staged, new, layout, aliases, examples, force)
        gc.collect()  # the old model has reference cycles, and its maps must be closed before its files are removed
    return report


def _replace_graph(
    folder: Path, staged: Path, new: Graph, layout: Layout, aliases: object, examples: object, force: bool
) -> dict[str, Any]:
    """Load, change and save the model. The caller holds the lock throughout, so no other writer's save is lost."""
    old = load_model(folder)
    hints = old.hints.with_aliases(aliases, new)
    new = hints.naming(new)
    change = Change.between(old.graph, old.graph if new.digest == old.graph.digest else new)
    report = change.report()
    selected = old.with_selection(layout)
    same = change.new is change.old and hints == old.hints and selected.selection == old.selection
    if same and examples is None:
        return report
    updated = selected.after(change).with_hints(hints).with_examples(examples)
    if not force:
        _check_losses(report, folder)
    save_model(updated, folder, staged)
    return report


def _check_losses(report: dict[str, Any], folder: Path) -> None:
    """Refuse a change so large that the wrong file was probably given."""
    facts, entities = report["facts"], report["entities"]
    if facts["removed"] > facts["kept"]:
        loss = f"lose {facts['removed']:,} of its {facts['removed'] + facts['kept']:,} facts"
    elif 2 * entities["renamed"] > entities["kept"]:
        loss = f"rename {entities['renamed']:,} of its {entities['kept']:,} entities (is --entities missing?)"
    else:
        return
    raise WalktalkError(f"{folder} would {loss}, so it is left as it is. If that is meant, add --force.")
