"""Keeping other web sites away from the server, which a visitor's browser can reach on their behalf.

A site can point its own name at 127.0.0.1 (DNS rebinding) and then read the API as its own: `Host` gives that away.
It can also post to any address without reading the answer (request forgery): `Origin` gives that away.
"""

import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from walktalk.errors import WalktalkError

ANY = "*"


def is_own_host(headers: Headers, allowed: Collection[str]) -> bool:
    """Whether `Host` is this machine or one of the `allowed` names. A request without it is not a browser's."""
    names = (_address(host)[0] for host in headers.getlist("host"))
    return ANY in allowed or all(name in allowed or _is_this_machine(name) for name in names)


def is_own_origin(headers: Headers, allowed: Collection[str]) -> bool:
    """Whether a request comes from no web page, from one at the server's own address, or from an `allowed` site."""
    # A proxy may hide the address at which the browser sees the server, so either of these is proof enough. A page
    # cannot set the first, and another site's cannot set the second without a CORS preflight, which it would fail.
    if (
        ANY in allowed
        or headers.get("sec-fetch-site") == "same-origin"
        or headers.get("x-requested-with") == "walktalk"
    ):
        return True
    hosts = (headers.get("host", ""), *headers.get("x-forwarded-host", "").split(","))
    own = {address for address in map(_address, hosts) if address[0]}
    return all(origin in allowed or _address(origin.partition("://")[2]) in own for origin in headers.getlist("origin"))


def host_name(given: str) -> str:
    """The name in a value of `--allow-host`, which may also have a scheme and a port.

    >>> host_name("https://Films.example:8443/"), host_name("*")
    ('films.example', '*')
    """
    name, _ = _address(given.rpartition("://")[2].rstrip("/"))
    if not name or not name.isascii() or (ANY in name and name != ANY):
        raise WalktalkError(f"--allow-host takes one name in ASCII, such as films.example, or *; not {given!r}")
    return name


def _address(authority: str) -> tuple[str, int | None]:
    """The name and port of `name:port`. A default port is `None`, and the name of anything malformed is empty.

    >>> _address("LocalHost.:80"), _address("[::1]:8000"), _address("evil.test@localhost")
    (('localhost', None), ('::1', 8000), ('', None))
    """
    try:
        parts = urlsplit(f"//{authority.strip()}")
        if parts.netloc == authority.strip() and parts.hostname and parts.username is None:
            return parts.hostname.removesuffix("."), None if parts.port in (80, 443) else parts.port
    except ValueError:
        pass
    return "", None


def _is_this_machine(name: str) -> bool:
    """Browsers never ask DNS about these names, so no other site can have one."""
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
