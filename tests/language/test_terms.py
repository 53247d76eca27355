"""The type of terms, and the table of operators."""

from pathlib import Path
from typing import get_args

from mypy import api

from workbench.syntax.operators import OPERATORS, Term, Variadic

PROGRAM = """from workbench.syntax.terms import Term


def right(term: Term) -> Term:
    match term:
        case ("pow", base, exponent):
            return ("pow", exponent, base)
    return term


def misspelt() -> Term:
    return ("pwo", 1, "x", None)


def out_of_range(term: Term) -> object:
    return term[7].nonsense


def name_for_a_term(term: Term) -> Term:
    match term:
        case ("at", name, _):
            return name
    return term
"""


def test_mypy_rejects_malformed_terms(tmp_path, monkeypatch):
    monkeypatch.setenv("MYPYPATH", str(Path(__file__).parents[2]))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "program.py").write_text(PROGRAM)
    output, _, _ = api.run(["program.py"])
    rejected = {PROGRAM.splitlines()[int(line.split(":")[1]) - 1] for line in output.splitlines() if ": error:" in line}
    assert set(map(str.strip, rejected)) == {'return ("pwo", 1, "x", None)', "return term[7].nonsense", "return name"}


def test_the_type_and_the_table_have_the_same_nodes():
    typed = {
        tag: None if tag in get_args(Variadic) else len(parts)
        for tags, *parts in map(get_args, get_args(Term))
        for tag in get_args(tags)
    }
    assert typed == {tag: operator.arity for tag, operator in OPERATORS.items()}
