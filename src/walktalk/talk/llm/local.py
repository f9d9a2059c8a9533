"""A Hugging Face chat model that runs in this process."""

import re
import threading
import time
from collections.abc import Sequence
from typing import Any

import torch

from walktalk.read.dialogue import Message
from walktalk.talk.llm.chat import CUT_OFF, TIMED_OUT, ChatError, require
from walktalk.talk.llm.prompt import escape_first
from walktalk.talk.llm.settings import LlmSettings


class LocalChat:
    """Loads at the first reply, and writes one reply at a time."""

    def __init__(self, settings: LlmSettings) -> None:
        require("transformers", extra="local-llm")
        self._settings = settings
        self._lock = threading.Lock()
        self._loaded: tuple[Any, Any] | str | None = None  # tokenizer and model, or why they did not load

    def complete(self, prompt: Sequence[Message]) -> str:
        if not self._lock.acquire(timeout=self._settings.timeout):
            raise ChatError(f"the model was busy for timeout = {self._settings.timeout:g} seconds")
        try:
            if self._loaded is None:
                self._loaded = _load(self._settings.model)
            if isinstance(self._loaded, str):
                raise ChatError(self._loaded)
            return self._generate(*self._loaded, prompt)
        finally:
            self._lock.release()

    def _generate(self, tokenizer: Any, model: Any, prompt: Sequence[Message]) -> str:
        settings, tokens = self._settings, encode(tokenizer, prompt)
        room = getattr(model.config, "max_position_embeddings", None)
        if room and len(tokens) + settings.max_tokens > room:
            raise ChatError(f"the prompt's {len(tokens):,} tokens and max_tokens exceed the model's {room:,}")
        listed = model.generation_config.eos_token_id
        stops = [*(listed if isinstance(listed, list) else [listed]), tokenizer.eos_token_id]
        stops = [token for token in stops if token is not None]
        inputs, began = torch.tensor([tokens]), time.monotonic()
        with torch.inference_mode():
            written = model.generate(
                input_ids=inputs,
                attention_mask=torch.ones_like(inputs),
                do_sample=False,
                num_beams=1,
                repetition_penalty=1.0,  # a penalty would work against copying names
                max_new_tokens=settings.max_tokens,
                max_time=settings.timeout,
                eos_token_id=stops,
                pad_token_id=stops[0],
            )[0, len(tokens) :].tolist()
        if written[-1] not in stops:
            late = time.monotonic() - began >= settings.timeout
            raise ChatError(TIMED_OUT.format(settings.timeout) if late else CUT_OFF.format(settings.max_tokens))
        return str(tokenizer.decode(written[:-1], skip_special_tokens=True))


def encode(tokenizer: Any, prompt: Sequence[Message]) -> list[int]:
    """The prompt in the model's chat template. Every special token in it is the template's own."""
    from jinja2 import TemplateError

    special = [token.content for token in tokenizer.added_tokens_decoder.values() if token.special]
    messages = [message.model_dump() for message in prompt]
    if special:
        messages[-1]["content"] = re.sub("|".join(map(re.escape, special)), escape_first, prompt[-1].content)
    options = {"add_generation_prompt": True, "enable_thinking": False, "return_dict": True}
    try:
        encoded = tokenizer.apply_chat_template(messages, **options)
    except TemplateError:  # some templates have no system role
        system, first, *rest = messages
        opening = {"role": "user", "content": f"{system['content']}\n\n{first['content']}"}
        encoded = tokenizer.apply_chat_template([opening, *rest], **options)
    return list(encoded["input_ids"])


def _load(name: str) -> tuple[Any, Any] | str:
    """Runs no code and reads no pickle from the model's files."""
    try:
        from transformers import AutoModelForCausalLM, AutoTokenizer

        tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        if not tokenizer.chat_template:
            return f"{name!r} is not a chat model: it has no chat template"
        model = AutoModelForCausalLM.from_pretrained(
            name, trust_remote_code=False, use_safetensors=True, dtype=torch.float32
        )
    except Exception as error:  # the hub's, its HTTP client's and the readers' errors share no base class
        cause = str(error).strip().partition("\n")[0]
        return f"could not load {name!r}: {cause}"
    return tokenizer, model
