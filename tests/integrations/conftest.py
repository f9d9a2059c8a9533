import os
import socket

import pytest

from walktalk import Bot

FILMS = [f"Film {first}{second}" for first in "BDFGKLM" for second in ("ara", "elo", "inu", "oka", "ute", "ysi")]


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """The frameworks may neither trace to a service nor download a tokenizer."""
    for name in [name for name in os.environ if name.startswith(("LANGSMITH_", "LANGCHAIN_", "OTEL_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: pytest.fail(f"a connection to {address}"))


@pytest.fixture(scope="session")
def catalogue(tmp_path_factory):
    """A graph with ids, sources, a list longer than the walker's ranking, and two people of one name."""
    folder = tmp_path_factory.mktemp("catalogue")
    facts = [f"f{at},directed by,p1,reel {at}" for at in range(len(FILMS))]
    facts += ["f0,release year,1999,", "p1,born in,Oslo,", "p2,born in,Lima,", "p3,born in,Cairo,"]
    named = [f"f{at},{name},film" for at, name in enumerate(FILMS)]
    named += ["p1,Ada Brandt,person", "p2,Tom Weller,person", "p3,Tom Weller,person"]
    (folder / "graph.csv").write_text("\n".join(["head,relation,tail,source", *facts]))
    (folder / "entities.csv").write_text("\n".join(["id,name,type", *named]))
    return folder


@pytest.fixture(scope="session")
def films(catalogue):
    return Bot.load(catalogue / "graph.csv", entities=catalogue / "entities.csv")
