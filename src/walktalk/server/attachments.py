"""Leaving pictures, sound and files out of a JSON body as it arrives, so that they are never held in memory."""

import re

# The keys whose string values hold them in OpenAI's APIs. The server reads none of these.
_OPENING = re.compile(rb'"(?:url|image_url|file_data|data)"\s{0,16}:\s{0,16}"')
_LONGEST_OPENING = 48
_INSIDE_STRING = re.compile(rb'(?:[^"\\]++|\\.)*+', re.DOTALL)


class AttachmentFilter:
    """Passes a body on piece by piece, with each such string made empty.

    >>> without = AttachmentFilter()
    >>> without(b'{"ur') + without(b'l": "data:image/png;base64,AA') + without(b'AA", "text": "Hi"}')
    b'{"url": "", "text": "Hi"}'
    """

    def __init__(self) -> None:
        self._inside = False  # an attachment's string
        self._behind = b""  # the last piece's end: what may be half an opening, or inside a string half an escape

    def __call__(self, piece: bytes) -> bytes:
        data, kept = self._behind + piece, list[bytes]()
        at, passed = 0, len(self._behind)  # `data` up to `passed` was dealt with in the last call
        while True:
            if self._inside:
                rest = _INSIDE_STRING.match(data, at)
                assert rest is not None
                at = passed = rest.end()
                if data[at : at + 1] != b'"':
                    self._behind = data[at:]
                    return b"".join(kept)
            if (opening := _OPENING.search(data, at + self._inside)) is None:
                self._behind, self._inside = data[at + self._inside :][-_LONGEST_OPENING:], False
                return b"".join([*kept, data[passed:]])
            kept.append(data[passed : opening.end()])
            at, self._inside = opening.end(), True
