"""Finding a pretrained encoder: a local folder, or a Hugging Face model that is downloaded once."""

import logging
import sys
from pathlib import Path

from walktalk.errors import WalktalkError
from walktalk.settings import ENGLISH_ENCODER, MULTILINGUAL_ENCODER

log = logging.getLogger(__name__)

FILES = ("config.json", "tokenizer.json", "model.safetensors")
# A new upload must change no answer, and the shipped parser fits only the weights that it was trained on.
PINNED = {
    ENGLISH_ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL_ENCODER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


def downloaded(name: str) -> Path:
    """The folder of a Hugging Face model, whose name is the revision. One that is not `PINNED` is taken from `main`."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    revision = PINNED.get(name)
    try:
        cached = [try_to_load_from_cache(name, file, revision=revision) for file in FILES]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        if sys.stderr.isatty():
            log.info("Downloading the text encoder %s. This happens once.", name)
        return Path(str(snapshot_download(name, revision=revision, allow_patterns=list(FILES))))
    except Exception as error:  # the hub's and its HTTP client's errors share no base class
        cause = str(error).strip().partition("\n")[0]
        raise WalktalkError(
            f"could not download the encoder {name!r}: {cause} "
            "Check the name and the network, or set `encoder` to a local folder."
        ) from error
