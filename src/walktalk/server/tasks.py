"""Task prompts: what a chat front end sends by itself to get a chat's title, tags or follow-up questions.

They quote the chat, and its questions must not be answered again. They are known by their form, not by a product's
wording.
"""

import re

DECLINED = "I only answer questions about the data."

# A speaker's label: "USER:" or "**Assistant**:" at the start of a line, "<user>", or "role": "user" in JSON.
_SPEAKER = re.compile(
    r"""(?: ^[^\w\n]{0,8} (?:<\w+>)? (?=\w+ [*\]"]{0,2} [ ]? [:：]) | <\|? (?=\w+\|?>) | role["']? [ ]? [:=] [ ]? ["'] )
    (?: (?P<user>user|human) | assistant|ai|bot|model ) \b""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_TASK = re.compile(
    r"\b(titles?|tags?|follow[-_ ]?ups?|summar\w+|headings?|labels?|keywords?|topics?|emojis?|queries|a name)\b",
    re.IGNORECASE,
)
_THE_CHAT = re.compile(
    r"\b(?:(?:this|our|the|following|above) (?:chat|conversation|transcript)|(?:chat|conversation)[ _-]history)\b",
    re.IGNORECASE,
)
_WRITE = re.compile(r"\b(generate|create|write|suggest|propose|summari[sz]e|come up with)\b", re.IGNORECASE)


def is_task(message: str) -> bool:
    r"""Whether a user's message asks for something to be written about a chat, in place of going on with it.

    >>> is_task("Name this.\nUSER: Who directed Ponyo?\nASSISTANT: Hayao Miyazaki.")
    True
    >>> is_task("Suggest three tags for our conversation."), is_task("Suggest a film with the tag sea.")
    (True, False)
    """
    lines = message.strip().splitlines()
    sides = len({speaker["user"] is None for speaker in _SPEAKER.finditer(message)})
    if not (sides == 2 or (sides and _THE_CHAT.search(message))):  # it quotes no chat under labels
        is_prompt = len(lines) > 2 or _WRITE.search(message)
        return bool(is_prompt and _TASK.search(message) and _THE_CHAT.search(message))
    instructions = (line for line in lines if not _SPEAKER.search(line))
    return any(map(_TASK.search, instructions)) or not _awaits_an_answer(lines[-1])


def _awaits_an_answer(last_line: str) -> bool:
    """A quoted chat that is to go on ends with the user's turn, a question of its own, or a bare "Assistant:"."""
    if (speaker := _SPEAKER.match(last_line)) is None:
        return last_line.endswith("?")
    return speaker["user"] is not None or not any(map(str.isalnum, last_line[speaker.end() :]))


def reply_to_task(message: str) -> str:
    """An empty object where the prompt asks for JSON, so that the front end keeps its own title and adds no tags."""
    return "{}" if "json" in message.lower() else DECLINED
