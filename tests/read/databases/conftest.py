import logging
import os
import pwd
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

PASSWORD = "hunter2-Zx9"


@pytest.fixture(autouse=True)
def logs_reach_caplog(monkeypatch, caplog):
    monkeypatch.setattr(logging.getLogger("walktalk"), "propagate", True)
    caplog.set_level(logging.INFO, "walktalk")


@pytest.fixture
def database(tmp_path):
    """Make a SQLite file from a script. Its name does not say what it is."""

    def database(script, name="shop #1?.data"):
        with closing(sqlite3.connect(tmp_path / name)) as connection:
            connection.executescript(script)
        return tmp_path / name

    return database


@pytest.fixture(scope="session")
def postgres():
    """A PostgreSQL server of the tests' own, on a free port. It will not run as root, so root runs it as nobody."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL's server is not installed")
    programs = Path(found).resolve().parent
    with tempfile.TemporaryDirectory() as folder:
        user = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)

        def run(program, *arguments):
            subprocess.run([programs / program, "-D", "data", *arguments], cwd=folder, check=True, **user)

        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        Path(folder, "password").write_text(PASSWORD)
        Path(folder, "password").chmod(0o644)
        run("initdb", "-U", "ann", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "-l", "log", "-o", f"-p {port} -h 127.0.0.1 -k '' -F", "-w", "start")
        try:
            place = f"127.0.0.1:{port}/postgres"
            yield SimpleNamespace(place=place, password=PASSWORD, url=f"postgresql://ann:{PASSWORD}@{place}")
        finally:
            run("pg_ctl", "-m", "immediate", "stop")
