"""A trained network's arrays in a model folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

FILE, PREFIX = "weights.safetensors", "network."


def save_network(folder: Path, weights: Mapping[str, NDArray[Any]]) -> None:
    save_file({PREFIX + name: array for name, array in weights.items()}, folder / FILE)


def load_network(folder: Path) -> dict[str, NDArray[Any]]:
    """The arrays by their names in the torch network that was trained."""
    return {name.removeprefix(PREFIX): array for name, array in load_file(folder / FILE).items()}
