"""Text to entity candidates."""

from walktalk.link.index import Form, NameIndex
from walktalk.link.linker import Linker
from walktalk.link.mention import SURE, Mention, Reading

__all__ = ["SURE", "Form", "Linker", "Mention", "NameIndex", "Reading"]
