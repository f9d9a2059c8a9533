"""How far a compressed table may expand, so that a small file cannot take minutes and gigabytes."""

from walktalk.errors import WalktalkError
from walktalk.read import files

# Any file may hold the first figure. A larger one may hold the second for each of its own bytes.
CELLS, CELLS_PER_BYTE = 500_000, 4
BYTES, BYTES_PER_BYTE = 16 * 1024**2, 100


class Allowance:
    """Counts what a file expands to, and refuses it once that is out of proportion to its size.

    A reader counts each thing before it unpacks it.
    """

    def __init__(self, name: str, size: int) -> None:
        self.name, self.size = name, size
        self.max_cells, self.max_bytes = max(CELLS, CELLS_PER_BYTE * size), max(BYTES, BYTES_PER_BYTE * size)
        self.cells = self.bytes = 0

    def count_cells(self, count: int) -> None:
        self.cells += count
        if self.cells > self.max_cells:
            raise self._refusal(f"{self.max_cells:,} cells")

    def count_bytes(self, count: int) -> None:
        self.bytes += count
        if self.bytes > BYTES_PER_BYTE * self.size:
            files.check_size(self.name, self.bytes)
        if self.bytes > self.max_bytes:
            raise self._refusal(f"{self.max_bytes / 1024**2:,.0f} MiB")

    def _refusal(self, limit: str) -> WalktalkError:
        return WalktalkError(
            f"{self.name} expands to over {limit}, the limit for a compressed file of {self.size:,} bytes. "
            "If all of it is wanted, save it as CSV, or read it yourself and pass the data frame."
        )
