import threading
import time
from contextlib import contextmanager

import httpx
import openai
import pytest
import uvicorn
from prometheus_client.parser import text_string_to_metric_families

from walktalk.server.app import create_app
from walktalk.server.live import Live
from walktalk.server.run import bound, configured
from walktalk.server.settings import Serving


@pytest.fixture(scope="session")
def until():
    """Wait for something to become true."""

    def wait(holds, seconds=120):
        deadline = time.monotonic() + seconds
        while not (result := holds()):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return result

    return wait


@pytest.fixture(scope="session")
def serving(bot, sample, until):
    """`with serving(key="k") as url` runs a real server in a thread: on `bot`, unless given a `Bot` or a `Live`."""
    shared = Live(sample, lambda: bot)

    @contextmanager
    def run(live=shared, **settings):
        live = live if isinstance(live, Live) else Live(sample, lambda: live)
        with bound("127.0.0.1", 0) as socket:
            server = uvicorn.Server(configured(create_app(live, Serving(**settings))))
            thread = threading.Thread(target=server.run, args=[[socket]], daemon=True)
            thread.start()
            try:
                until(lambda: server.started or not thread.is_alive())
                yield f"http://127.0.0.1:{socket.getsockname()[1]}"
            finally:
                server.should_exit = True
                thread.join()

    return run


@pytest.fixture(scope="session")
def server(serving):
    """The base URL of a server on the sample's model."""
    with serving(threads=2) as url:
        yield url


@pytest.fixture(scope="session")
def http(server, connect):
    with connect(server) as client:
        yield client


@pytest.fixture(scope="session")
def client(server):
    """OpenAI's own client."""
    with openai.OpenAI(base_url=f"{server}/v1", api_key="unused", max_retries=0) as client:
        yield client


@pytest.fixture(scope="session")
def connect():
    """An HTTP client for a base URL. It is plain HTTP, so no certificates are loaded."""
    return lambda url, **options: httpx.Client(base_url=url, timeout=120, trust_env=False, verify=False, **options)


@pytest.fixture(scope="session")
def metric():
    """The sum of a server's samples with this name and these labels."""

    def read(client, name, **labels):
        samples = [s for family in text_string_to_metric_families(client.get("/metrics").text) for s in family.samples]
        return sum(s.value for s in samples if s.name == f"walktalk_{name}" and labels.items() <= s.labels.items())

    return read
