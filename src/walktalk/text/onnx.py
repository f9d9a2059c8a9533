"""Just enough of ONNX's file format to describe a forward pass. The `onnx` package takes most of a second to import."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

CONTRIB = "com.microsoft"  # ONNX Runtime's own fused operators
_TYPES = {"float32": 1, "uint8": 2, "int8": 3}


class OnnxGraph:
    """One float input, `x`. The numbers in the messages are those of onnx.proto."""

    def __init__(self) -> None:
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []

    def constant(self, value: NDArray[Any] | np.generic) -> str:
        name = f"c{len(self._constants)}"
        fields = (2, _TYPES[value.dtype.name]), (8, name), (9, value.tobytes())
        self._constants.append(_message(*((1, size) for size in value.shape), *fields))
        return name

    def node(self, kind: str, *inputs: str, domain: str = "", **attributes: float | list[int]) -> str:
        """Add an operator, and return its output's name."""
        name = f"n{len(self._nodes)}"
        described = [(5, _attribute(key, value)) for key, value in attributes.items()]
        self._nodes.append(_message(*((1, each) for each in inputs), (2, name), (4, kind), *described, (7, domain)))
        return name

    def serialised(self, output: str) -> bytes:
        floats = _message((1, _message((1, _TYPES["float32"]))))
        ends = (11, _message((1, "x"), (2, floats))), (12, _message((1, output), (2, floats)))
        graph = _message(*((1, n) for n in self._nodes), (2, "encoder"), *((5, c) for c in self._constants), *ends)
        return _message((1, 8), (7, graph), (8, _message((2, 17))), (8, _message((1, CONTRIB), (2, 1))))


def _attribute(name: str, value: float | list[int]) -> bytes:
    if isinstance(value, list):
        return _message((1, name), *((8, item) for item in value), (20, 7))
    return _message((1, name), *([(3, value), (20, 2)] if isinstance(value, int) else [(2, value), (20, 1)]))


def _message(*fields: tuple[int, float | str | bytes]) -> bytes:
    r"""Protocol Buffers' wire format.

    >>> _message((1, 150), (2, "a"))
    b'\x08\x96\x01\x12\x01a'
    """
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 5), np.float32(value).tobytes()]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)
