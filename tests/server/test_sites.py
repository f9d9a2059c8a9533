"""Other web sites cannot use the server through a visitor's browser. The names here only ever appear in headers."""

import pytest

from walktalk import WalktalkError
from walktalk.server.sites import host_name

WHO = b'{"messages": [{"role": "user", "content": "Who directed Ponyo?"}]}'
ROUTES = ["/v1/entities", "/v1/suggestions", "/v1/models", "/metrics", "/openapi.json", "/", "/health"]


def posted(http, **headers):
    """The status of a post that a browser would send with no preflight."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return http.post("/v1/walk", content=WHO, headers={"Content-Type": "text/plain"} | headers).status_code


@pytest.mark.parametrize(
    "host",
    ["rebind.test", "rebind.test:8000", "localhost.rebind.test", "127.0.0.1.rebind.test", "a@localhost", "[::1", ""],
)
def test_a_foreign_host_is_refused(http, host):
    assert {http.get(route, headers={"Host": host}).status_code for route in ROUTES} == {403}
    assert posted(http, Host=host, Origin=f"http://{host}", Sec_Fetch_Site="same-origin") == 403
    assert posted(http, Host=host, X_Forwarded_Host="localhost", X_Requested_With="walktalk") == 403
    assert "--allow-host" in http.get("/v1/entities", headers={"Host": host}).json()["error"]


@pytest.mark.parametrize("host", ["localhost", "LocalHost.:9", "127.0.0.2:80", "[::1]:8000", "kg.localhost", "0.0.0.0"])
def test_this_machine_is_answered_by_any_of_its_names(http, host):
    assert posted(http, Host=host) == posted(http, Host=host, Origin=f"http://{host}") == 200


@pytest.mark.parametrize(
    "origin", ["https://else.test", "null", "", "http://127.0.0.1:1", "http://localhost.else.test"]
)
def test_a_foreign_origin_is_refused_and_runs_nothing(http, metric, origin):
    before = metric(http, "answers_total")
    assert posted(http, Origin=origin) == posted(http, Origin=origin, Sec_Fetch_Site="same-site") == 403
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "x-requested-with"}
    assert http.options("/v1/walk", headers={"Origin": origin} | asking).status_code == 403
    assert metric(http, "answers_total") == before


def test_allowed_hosts_and_origins_pass_and_no_others(serving, connect):
    with serving(hosts=("kg.test",), origins=("https://shop.test",)) as url, connect(url) as http:
        assert posted(http, Host="KG.test:443", Origin="https://kg.test") == posted(http) == 200
        assert posted(http, Origin="https://shop.test") == 200
        assert posted(http, Host="shop.test") == posted(http, Origin="http://shop.test") == 403
    with serving(hosts=("*",), origins=("*",)) as url, connect(url) as http:
        assert posted(http, Host="kg.test", Origin="null") == 200


def test_a_page_at_the_address_of_a_proxy_that_rewrites_host_is_the_servers_own(http):
    assert posted(http, Origin="https://kg.test", Sec_Fetch_Site="same-origin") == 200
    assert posted(http, Origin="http://kg.test:8080", X_Forwarded_Host="kg.test:8080") == 200
    assert posted(http, Origin="http://else.test", X_Forwarded_Host="kg.test") == 403


@pytest.mark.parametrize("given", ["", "*.kg.test", "kg.test/films", "kg.test:port"])
def test_a_host_that_could_never_match_is_refused_at_the_start(given):
    with pytest.raises(WalktalkError, match="--allow-host takes one name"):
        host_name(given)
