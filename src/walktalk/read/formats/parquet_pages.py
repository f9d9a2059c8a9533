"""What a Parquet file will decode to, from its footer and its pages' headers. Polars does not tell.

Both are Thrift structures. The numbers below are those of their fields in Parquet's `parquet.thrift`.
"""

from dataclasses import dataclass
from typing import IO, Any

from thrift.protocol.TCompactProtocol import TCompactProtocol  # type: ignore[import-untyped]
from thrift.Thrift import TException, TType  # type: ignore[import-untyped]
from thrift.transport.TTransport import TFileObjectTransport  # type: ignore[import-untyped]

_SCHEMA, _ROW_GROUPS = 2, 4  # of FileMetaData
_TYPE_LENGTH, _CHILDREN = 2, 5  # of SchemaElement
_COLUMNS, _ROWS = 1, 3  # of RowGroup
_META_DATA = 3  # of ColumnChunk
_PATH, _CHUNK_VALUES, _CHUNK_SIZE, _DATA_OFFSET, _DICTIONARY_OFFSET = 3, 5, 7, 9, 11  # of ColumnMetaData
_UNPACKED_SIZE, _PACKED_SIZE, _DATA_PAGE, _DATA_PAGE_V2 = 2, 3, 5, 8  # of PageHeader
_PAGE_VALUES = 1  # of either kind of data page
_ENCODING = {_DATA_PAGE: 2, _DATA_PAGE_V2: 4}  # of each kind of data page
_DELTA_BYTE_ARRAY = 7  # the encoding in which each text shares its start with the one before

_READERS = {TType.BOOL: "readBool", TType.BYTE: "readByte", TType.I16: "readI16", TType.I32: "readI32"}
_READERS |= {TType.I64: "readI64", TType.DOUBLE: "readDouble", TType.STRING: "readBinary"}


class Damaged(Exception):
    """The footer or a page's header cannot be read."""


@dataclass
class Extent:
    """The size of one column once it is decoded."""

    values: int = 0  # each item of a list counts, and so does a null
    bytes: int = 0  # a text of the column's dictionary counts once
    longest_shared: int = 0  # the most bytes that a text can have which is stored as its difference from the last


def measure(file: IO[bytes]) -> tuple[int, dict[str, Extent]]:
    """The number of rows, and the extent of each top-level column."""
    try:
        size = file.seek(-8, 2) + 8
        footer = _structure(file, size - 8 - int.from_bytes(file.read(4), "little"), size)[0]
        widths = [element.get(_TYPE_LENGTH, 0) for element in footer[_SCHEMA][1:] if not element.get(_CHILDREN)]
        extents: dict[str, Extent] = {}
        unread = size
        for group in footer[_ROW_GROUPS]:
            for column, width in zip(group[_COLUMNS], widths, strict=True):
                chunk = column[_META_DATA]
                if (unread := unread - _count(chunk[_CHUNK_SIZE])) < 0:
                    raise ValueError("its columns overlap")
                _add_chunk(extents.setdefault(chunk[_PATH][0].decode(), Extent()), file, size, chunk, width)
        return sum(_count(group[_ROWS]) for group in footer[_ROW_GROUPS]), extents
    except (TException, EOFError, LookupError, TypeError, ValueError, AttributeError, RecursionError, OSError) as error:
        raise Damaged("its footer or a page's header cannot be read") from error


def _add_chunk(extent: Extent, file: IO[bytes], file_size: int, chunk: dict[int, Any], width: int) -> None:
    """Add one column of one row group. The pages decide, since they are what is decoded."""
    at = chunk.get(_DICTIONARY_OFFSET) or chunk[_DATA_OFFSET]
    end, values, size = at + chunk[_CHUNK_SIZE], 0, 0
    while at < end:
        header, at = _structure(file, at, file_size)
        at += _count(header[_PACKED_SIZE])
        size += _count(header[_UNPACKED_SIZE])
        for kind, encoding in _ENCODING.items():
            page = header.get(kind, {})
            values += _count(page.get(_PAGE_VALUES, 0))
            if page.get(encoding) == _DELTA_BYTE_ARRAY:
                extent.longest_shared = max(extent.longest_shared, header[_UNPACKED_SIZE])
    extent.values += max(values, chunk[_CHUNK_VALUES])
    extent.bytes += max(size, values * width)


def _count(number: int) -> int:
    if number < 0:
        raise ValueError("a negative size")
    return number


def _structure(file: IO[bytes], at: int, size: int) -> tuple[dict[int, Any], int]:
    """The structure that starts at a byte, as a dict by field number, and where it ends."""
    file.seek(at)
    protocol = TCompactProtocol(TFileObjectTransport(file), string_length_limit=size, container_length_limit=size)
    return _value(protocol, TType.STRUCT), file.tell()


def _value(protocol: Any, kind: int) -> Any:
    if kind == TType.STRUCT:
        fields = {}
        protocol.readStructBegin()
        while (field := protocol.readFieldBegin())[1] != TType.STOP:
            fields[field[2]] = _value(protocol, field[1])
            protocol.readFieldEnd()
        protocol.readStructEnd()
        return fields
    if kind == TType.LIST:
        inner, count = protocol.readListBegin()
        items = [_value(protocol, inner) for _ in range(count)]
        protocol.readListEnd()
        return items
    return getattr(protocol, _READERS[kind])()
