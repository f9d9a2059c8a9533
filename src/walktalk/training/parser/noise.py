"""Messages as people mistype them, and names that a graph does not have."""

import re
from random import Random

_ONSETS = "b br c ch d f g gr h j k l m n p r s sh st t v w z"
_VOWELS = ["a", "e", "i", "o", "u", "a", "e", "o", "ia", "ou"]
_ENDS = ["", "", "n", "r", "s", "l", "ton", "ley", "son", "berg", "ski", "ez"]
_WORDS = """
    Returns Reloaded Forever Junior Deluxe Plus Max Mini Pro II III Rising Legacy Express Holdings North Classic Ultra
    Johnson Garcia Chen Patel Novak Murphy Rossi Kim Silva Weber Emma Oliver Sofia Noah Grace Victor Hugo Nina Omar Lucy
    Peru Norway Kenya Canada Vietnam Berlin Madrid Sydney Boston Cairo Falcon Maple Harbor Summit Copper Atlas Orion
"""


def mistyped(text: str, random: Random) -> str:
    """In lower case and without its last stop, or with one slip in a long word."""
    words = list(re.finditer(r"[A-Za-z]{5,}", text))
    if not words or random.random() < 0.4:
        return text.lower().rstrip("?.! ") or text
    word = random.choice(words)
    at = random.randrange(word.start() + 1, word.end() - 1)
    slip = random.choice((text[at + 1], text[at + 1] + text[at], text[at] * 2 + text[at + 1]))
    return text[:at] + slip + text[at + 2 :]


def renamed(name: str, random: Random) -> tuple[str, str]:
    """Another name, longer or with a word changed or wholly new, and its new word."""
    parts, new = name.split(), _word(random)
    new = new.lower() if name.islower() else new
    way = random.random()
    if (way < 0.35 and not name.islower()) or way < 0.15:
        parts.append(new)
    elif way < 0.7 and parts[1:]:
        parts[random.choice((0, -1))] = new
    else:
        parts = [new, *([_word(random).lower() if name.islower() else _word(random)] if parts[1:] else [])]
    return " ".join(parts), new


def _word(random: Random) -> str:
    if random.random() < 0.6:
        return random.choice(_WORDS.split())
    syllables = (random.choice(_ONSETS.split()) + random.choice(_VOWELS) for _ in range(2))
    return ("".join(syllables) + random.choice(_ENDS)).capitalize()
