import subprocess
import sys

import pytest

from walktalk.errors import WalktalkError
from walktalk.settings import checked
from walktalk.talk.llm import LlmSettings, LlmTalker


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({}, "needs `model`"),
        ({"model": " "}, "needs `model`"),
        ({"model": "m", "base_url": ""}, "http or https URL"),
        ({"model": "m", "base_url": "llm.invalid/v1"}, "http or https URL"),
        ({"model": "m", "base_url": "http://llm.invalid:port"}, "base_url"),
        ({"model": "m", "base_url": "https://me:secret@llm.invalid"}, "WALKTALK_LLM_API_KEY"),
        ({"model": "m", "base_url": "https://llm.invalid?key=secret"}, "WALKTALK_LLM_API_KEY"),
        ({"model": "m", "api_key": "secret"}, "api_key: unknown name"),
        ({"model": "m", "timeout": 0}, "timeout"),
        ({"model": "m", "max_tokens": 0}, "max_tokens"),
        ({"model": "m", "send": ["top_p"]}, "send.*'max_completion_tokens'"),
    ],
)
def test_bad_settings_get_a_clear_message(values, message):
    with pytest.raises(WalktalkError, match=message) as caught:
        checked(LlmSettings, values, "[talk]")
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("package", "base_url", "extra"), [("openai", "https://llm.invalid", "llm"), ("transformers", None, "local-llm")]
)
def test_a_missing_package_names_its_extra(monkeypatch, package, base_url, extra, graph):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(WalktalkError, match=rf"its \[{extra}\] extra"):
        LlmTalker(graph, LlmSettings(model="m", base_url=base_url))


def test_importing_loads_no_optional_package():
    code = "import sys, walktalk.talk.llm; print({'openai', 'transformers'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"
