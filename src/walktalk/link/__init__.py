"""Text to entity candidates."""

from walktalk.link.index import Form, NameIndex
from walktalk.link.linker import HISTORY, Linker
from walktalk.link.mention import SURE, Mention, Reading

__all__ = ["HISTORY", "SURE", "Form", "Linker", "Mention", "NameIndex", "Reading"]
