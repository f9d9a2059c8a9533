"""The user's own sentences for a relation."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from walktalk.errors import WalktalkError
from walktalk.talk.english import lexicon as lex
from walktalk.talk.english.inflect import past_base, plural_verb
from walktalk.talk.english.shapes import Verb, with_also

_EXAMPLE = '"{head} reports to {tail}"'


@dataclass(frozen=True)
class Override:
    forward: str
    backward: str

    def template(self, backward: bool, many: bool, also: bool) -> str:
        text = self.backward if backward else self.forward
        if not (found := _simple_sentence(text)):
            return text
        subject, predicate, rest = found.groups()
        if many and subject == ("{head}" if backward else "{tail}"):
            return subject + Verb(predicate, tail=rest).template(True, True, also).removeprefix("{head}")
        return f"{subject} {with_also(predicate, also)} {rest}"

    def predicates(self) -> dict[str, str]:
        """The verbs of those templates that are one verb between the two ends, by the end that is their subject."""
        return {found[1]: found[2] for text in (self.backward, self.forward) if (found := _simple_sentence(text))}

    def takes_list(self, backward: bool) -> bool:
        """Whether several answers fit in one sentence, with no word left in the singular."""
        text, answer, known = (self.backward, "{head}", "{tail}") if backward else (self.forward, "{tail}", "{head}")
        if text.index(answer) > text.index(known):
            return True
        found = _simple_sentence(text)
        return found is not None and not lex.ARTICLES.intersection(found[2].split())


def _simple_sentence(text: str) -> re.Match[str] | None:
    """Match a template that is a placeholder, an English verb with its words, and the other placeholder."""
    found = re.fullmatch(r"(\{\w+\}) ([\w -]+) (\{\w+\}\.?)", text)
    verb = found[2].partition(" ")[0] if found else ""
    return found if plural_verb(verb) != verb or past_base(verb) or verb in lex.MODALS else None


def read_override(relation: str, value: object) -> Override:
    """Check one entry of the user's table."""
    where = f'The wording for "{relation}"'
    if relation.startswith("~"):
        raise WalktalkError(f'{where} has a "~": put it under "{relation[1:]}", as its "backward" template.')
    table = {"forward": value} if isinstance(value, str) else value
    if not isinstance(table, Mapping):
        raise WalktalkError(f'{where} must be a template such as {_EXAMPLE}, or a table with a "forward" template.')
    for key, text in table.items():
        if key not in ("forward", "backward"):
            raise WalktalkError(f'{where} has the unknown key "{key}": use "forward" and, optionally, "backward".')
        if not isinstance(text, str):
            raise WalktalkError(f'{where} has a "{key}" that is not text: write a template such as {_EXAMPLE}.')
        for placeholder in re.findall(r"\{[^{}]*\}", text):
            if placeholder not in ("{head}", "{tail}"):
                raise WalktalkError(f"{where} has the unknown placeholder {placeholder}: use {{head}} and {{tail}}.")
        for placeholder in ("{head}", "{tail}"):
            if placeholder not in text:
                raise WalktalkError(f'{where} lacks {placeholder} in "{text}": name both ends, as in {_EXAMPLE}.')
    if "forward" not in table:
        raise WalktalkError(f'{where} has no "forward" template: add one such as {_EXAMPLE}.')
    return Override(table["forward"].strip(), table.get("backward", table["forward"]).strip())
