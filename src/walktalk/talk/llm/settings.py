"""The settings of the `llm` talker: the `[talk]` table of a config file."""

from collections.abc import Mapping
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import Field, PositiveInt, field_validator, model_validator

from walktalk.talk.plain import PlainSettings

KEY_VARIABLE = "WALKTALK_LLM_API_KEY"

Parameter = Literal["max_tokens", "max_completion_tokens", "temperature"]


class LlmSettings(PlainSettings):
    """The `plain` talker's settings shape the facts that the chat model is given."""

    model: str  # the endpoint's name for it, or else a Hugging Face name or a folder
    base_url: str | None = None
    timeout: Annotated[float, Field(gt=0, le=3600)] = 30.0  # seconds for one reply
    max_tokens: PositiveInt = 128  # the longest reply
    # The optional parameters of a request to `base_url`. By default, those that the endpoint turns out to accept.
    send: tuple[Parameter, ...] | None = None

    @model_validator(mode="before")
    @classmethod
    def _names_a_model(cls, values: object) -> object:
        if isinstance(values, Mapping) and not str(values.get("model") or "").strip():
            raise ValueError(
                "the llm talker needs `model`: a Hugging Face chat model, a folder, or a model that `base_url` serves"
            )
        return values

    @field_validator("base_url")
    @classmethod
    def _is_a_bare_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError(f"must hold no password, query or fragment; a key goes in the variable {KEY_VARIABLE}")
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or not url.isprintable():
            raise ValueError("must be an http or https URL, such as https://llm.example.com/v1")
        return url
