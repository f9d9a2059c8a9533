"""The one exception that a user's mistake raises."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class WalktalkError(Exception):
    """Bad input. The message names the cause and, where it can, the fix."""


def first_problem(error: ValidationError) -> str:
    """The first complaint of a failed validation, as `where: what`."""
    problem = error.errors()[0]
    where = ".".join(str(part) for part in problem["loc"])
    what = "unknown name" if problem["type"] == "extra_forbidden" else problem["msg"].removeprefix("Value error, ")
    return f"{where}: {what}" if where else what


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around imports that only an extra installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise WalktalkError(f"{error.name} is not installed; {how_to_install(extra)}") from error


def how_to_install(extra: str) -> str:
    return f"install walktalk with its [{extra}] extra: in its folder, pip install '.[{extra}]'"
