"""Text to entity candidates."""

from walktalk.link.index import Form, NameIndex
from walktalk.link.linker import HISTORY, Linker
from walktalk.link.mention import CLEAR, SURE, Mention, Reading

__all__ = ["CLEAR", "HISTORY", "SURE", "Form", "Linker", "Mention", "NameIndex", "Reading"]
