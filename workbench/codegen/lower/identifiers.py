"""Python names for a model's variables and for the generator's own. The model's names have first choice."""

import keyword
import re
import unicodedata
from collections.abc import Iterable

_GLOBALS = """np scipy merge update update_from log_evidence_from sample_prior posterior tally
    Hyperparameters Parameters Statistic Known Atoms"""
_GLOBAL = re.compile(rf"(?<![\w.\"])({'|'.join(_GLOBALS.split())})(?![\w\"=])")


def identifier(name: str) -> str:
    """A name as a public Python identifier: the name itself, where it is one."""
    text = "".join(c if f"a{c}".isidentifier() else "_" for c in unicodedata.normalize("NFKC", name))
    if not text[0].isidentifier() or text[0] == "_":
        text = "v" + text
    return text + "_" * keyword.iskeyword(text)


class Names:
    def __init__(self, variables: Iterable[str]) -> None:
        self.taken: set[str] = set()
        plain_first = sorted(variables, key=lambda name: identifier(name) != name)
        self.variables = {name: self._claim(identifier(name)) for name in plain_first}
        self.aliases = {name: self._claim(name) for name in _GLOBALS.split()}
        self._own: dict[str, str] = {}

    def _claim(self, wish: str) -> str:
        while wish in self.taken:
            wish += "_"
        self.taken.add(wish)
        return wish

    def __getitem__(self, variable: str) -> str:
        return self.variables[variable]

    def own(self, wish: str) -> str:
        """A name of the generator's, such as `weights`, which yields to a variable of that name."""
        if wish not in self._own:
            self._own[wish] = self._claim(wish)
        return self._own[wish]

    def unshadowed(self, code: str) -> str:
        """Code that names no variable, with each module-level name that a variable hides replaced by its alias."""
        return _GLOBAL.sub(lambda match: self.aliases[match[1]], code)
