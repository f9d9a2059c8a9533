"""Database URLs, and what may be shown of them. A password must reach no message, log or model folder."""

import os
import re
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote

from walktalk.errors import WalktalkError

_SCHEME = re.compile(r"\s*([A-Za-z][\w+]+)://")
_AS_PATH = re.compile(r"([A-Za-z][\w+]+):[/\\]")  # what `Path` makes of a URL
_PLAIN = re.compile(  # a URL that has only one reading
    r"[\w+]+://(?:(?P<user>[^:/?]*)(?::(?P<password>[^@]*))?@)?"
    r"(?P<place>(?:[\w.-]*|\[[\w:]+\])(?::\d+)?(?:/[\w./ %-]*)?)(?:\?(?P<query>[^@]*))?"
)
_USER = re.compile(r"[\w+]+://(?:[^:/?]*(?::(?P<password>[^@]*))?@)?")
_ESCAPE = "check the URL, and write any @, :, / or ? in its password as %40, %3A, %2F or %3F"
_HARMLESS_OPTIONS = {"host", "port", "user", "dbname", "sslmode", "connect_timeout", "charset", "driver"}


class DatabaseUrl:
    """A URL that prints without its password. The command line holds one wherever a file would be a `Path`."""

    def __init__(self, url: str):
        self.secret = url

    def __repr__(self) -> str:
        return source_name(self.secret)


def as_source(text: str) -> Path | DatabaseUrl:
    """A command's argument."""
    return DatabaseUrl(text) if _SCHEME.match(text) else Path(text)


def database_url(source: object) -> str | None:
    """The whole URL, if the source is one: as text, or as SQLAlchemy's `URL`."""
    if isinstance(source, DatabaseUrl):
        source = source.secret
    elif hasattr(source, "render_as_string"):
        source = source.render_as_string(hide_password=False)
    elif isinstance(source, os.PathLike) and _AS_PATH.match(os.fspath(source)) and not os.path.lexists(source):
        raise WalktalkError(f"{source_name(source)} is a URL, where a file is expected")
    if not isinstance(source, str) or not (scheme := _SCHEME.match(source)):
        return None
    if scheme[1].lower() in ("http", "https", "ftp", "file", "s3"):
        raise WalktalkError(f"{source_name(source)} is no database: save the file, and pass its path")
    return source.strip()


def sqlite_path(url: str) -> Path | None:
    """The file of a `sqlite:///` URL."""
    found = re.fullmatch(r"sqlite(?:\+pysqlite)?:///(?:file:)?([^?]+)(?:\?.*)?", url)
    return Path(unquote(found[1])) if found else None


def source_name(source: object) -> str:
    """What to call a source in a message. Of a URL that is the host and the database, if those can be told for sure.

    >>> source_name("postgresql://ann:secret@db:5432/shop?sslmode=require"), source_name("mysql://ann:p@ss@db/shop")
    ('postgresql://db:5432/shop', 'mysql://...')
    """
    if isinstance(source, DatabaseUrl) or hasattr(source, "render_as_string"):
        return source_name(source.secret if isinstance(source, DatabaseUrl) else str(source))
    if not isinstance(source, str | os.PathLike):
        return "the graph"
    text = os.fspath(source)
    if not (scheme := _SCHEME.match(text) or _AS_PATH.match(text)):
        return str(text)
    plain = _PLAIN.fullmatch(text.strip())
    return f"{scheme[1]}://{plain['place'] if plain and not _is_doubtful(plain) else '...'}"


def check_escaped(url: str) -> None:
    """Refuse a URL with a stray `@`, as the rest of its password would be looked up as a host."""
    if (user := _USER.match(url)) and ("@" in url[user.end() :] or _is_doubtful(user)):
        raise WalktalkError(f"cannot read {source_name(url)}: {_ESCAPE}")


def without_secrets(message: str, url: str) -> str:
    """A driver's message without the URL's password and options. If those cannot be told apart, none of it is kept."""
    if not (plain := _PLAIN.fullmatch(url)) or _is_doubtful(plain):
        return _ESCAPE
    options = parse_qsl(plain["query"] or "", keep_blank_values=True)
    secrets = [plain["password"] or "", *(value or key for key, value in options if key not in _HARMLESS_OPTIONS)]
    secrets += [part for secret in secrets for part in re.findall(r"=\s*([^;\s]+)", secret)]  # a connection string
    spellings = {spell(text) for text in secrets for spell in (str, unquote, quote, lambda text: repr(text)[1:-1])}
    for secret in sorted(filter(None, spellings), key=len, reverse=True):
        message = message.replace(secret, "***")
    return message


def _is_doubtful(plain: re.Match[str]) -> bool:
    """Whether the `@` may be inside an option, as in `db:5432/shop?password=a@b`."""
    return bool(re.search(r"\?.*=", plain["password"] or ""))
