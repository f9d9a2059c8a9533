"""The user's cache folder, which keeps encoded names and converted encoders between runs."""

import os
from pathlib import Path


def user_cache(chosen: Path | None = None) -> Path | None:
    """`chosen`, `$WALKTALK_CACHE` or the usual place, made if it is missing. None where it cannot be made."""
    try:
        named = chosen or os.environ.get("WALKTALK_CACHE")
        folder = Path(named or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "walktalk"))
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError):  # the second is for a user with no home
        return None
    return folder
