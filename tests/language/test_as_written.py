"""Neither SymPy nor Python changes a formula before it arrives. Plain numbers give the expected values."""

from fractions import Fraction
from itertools import product

import pytest
from sympy import Abs, Interval, KroneckerDelta, Max, Min, Mod, Piecewise, Rational, floor, oo, sign

from workbench import (
    Bernoulli,
    Binary,
    Conditional,
    Expectation,
    Family,
    Graphs,
    Joint,
    ModelError,
    Pareto,
    Positive,
    Prefixes,
    Total,
    Uniform,
    check,
    load,
    scalar,
)
from workbench.syntax import terms as t

HEAD = """from sympy import Eq, FiniteSet, Interval, Piecewise, Heaviside, Rational as Q, exp; import numpy as np, sympy
from workbench import *; import math, statistics; from collections import Counter; from fractions import Fraction
j, k, x = scalar("j", Binary), scalar("k", Binary), scalar("x", Positive)
"""


def checked(tmp_path, body):
    (path := tmp_path / "model.py").write_text(HEAD + body)
    return check(path)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (lambda q: Min(1, q), lambda q: min(1, q)),
        (lambda q: Max(1, q), lambda q: max(1, q)),
        (lambda q: Abs(q - 1), lambda q: abs(q - 1)),
        (lambda q: sign(1 - q), lambda q: (q < 1) - (q > 1)),
        (floor, lambda q: q // 1),
        (lambda q: Piecewise((1, q > Rational(1, 2)), (0, True)), lambda q: int(2 * q > 1)),
    ],
)
@pytest.mark.parametrize(
    "quotient", [lambda a, b: 4 / (a + b), lambda a, b: 3 / (a * b), lambda a, b: 9 / (a + b) ** 2]
)
def test_a_quotient_of_two_indices_is_not_taken_at_its_first_value(written, meant, quotient):
    D = Prefixes()
    formula = written(quotient(D.i, D.size))
    for i, size in product((1, 2, 7), (1, 3, 9)):
        assert formula.subs({D.i: i, D.size: size}) == meant(quotient(Fraction(i), size))


@pytest.mark.parametrize("ratio", [Fraction(-1, 2), Fraction(-7, 3), Fraction(5, 2), Fraction(-2)])
def test_the_remainder_of_a_multiple(ratio):
    length = scalar("length", Positive)
    assert Mod(Rational(ratio) * length, length).subs(length, 6) == (ratio * 6) % 6


def test_a_named_law_keeps_its_support_in_a_claim():
    """By Bayes' rule, the conditional is the prior times the likelihood, and is 0 below the observation."""
    a, end = scalar("a", Positive), scalar("end", Interval(1, oo))
    x = scalar("x", Interval(0, end))
    prior, likelihood = Pareto(end, a, least=1), Uniform(x, 0, end)
    claims = {
        "bayes": Conditional(end, prior * likelihood, normalize=True),
        "no_support": Conditional(end, prior / end, normalize=True),
    }
    report = check(Joint(Family(end, prior), Family(x, likelihood), observed=[x], claims=claims))
    assert [report[f"claim.{key}"].verdict for key in claims] == ["proved", "refuted"]
    assert Family(x, likelihood).spec.digest == Family(x, 1 / end).spec.digest


@pytest.mark.parametrize(
    ("density", "cause"),
    [
        ("Q(1, 8) if j else Q(3, 8)", "cannot see the value of j"),
        ("Piecewise((Q(1, 8), not j), (Q(3, 8), True))", "cannot see the value of j"),
        ("Piecewise((1, j and k > 0), (0, True))", "cannot see the value of j"),
        ("Piecewise((Q(1, 3), (j, k) < (1, 1)), (0, True))", "entry by entry"),
        ("0.25000000000000001", "model.py:4: .*Python rounds 0.25000000000000001 to 0.25"),
        ("0.1234567890123456789 * j", "looks rounded"),
        ("2**1e-20 * j", "Python has computed 1.0"),
        ("(1 + math.exp(-50)) / 4", "Python has computed 0.25"),
        ("Bernoulli(j, 1 / math.pi) / 2", "looks rounded"),
        ("Q(1, 8) if j == True else Q(3, 8)", "truth value of Relational"),
        ("Q(1, 8) if j == Fraction(0) else Q(3, 8)", "truth value of Relational"),
        ("Q(1, 2) if j == k else 0", "truth value of Relational"),
        ("Q(1, 2) if j in (0, None) else 0", "truth value of Relational"),
        ("Q(1, 3) if j + k in {0: 1, 1: 1}.keys() else 0", "cannot see the value"),
        ("Counter({0: Q(1, 2)})[j]", "A dict cannot see the value of j"),
        ("Q(1, 8) if j - 1 else Q(3, 8)", "cannot see the value of j - 1"),
        ("Q(1, 8) if x - 1 else Q(3, 8)", "cannot see the value of x - 1"),
        ("Q(1, 8) if any([j * k]) else Q(3, 8)", "cannot see the value of j.k"),
        ("Q(1, 4) if 1 < x < 2 else 0", "cannot see the value of .x > 1. & .x < 2."),
        ("Q(1, 4) if (j > 0) | (k > 0) else 0", "cannot see the value of"),
        ("{0: Q(1, 8)}.get(j, Q(3, 8))", "A dict cannot see the value of j"),
        ("{(0, 0): Q(1, 8)}.get((j, k), Q(1, 4))", "A dict cannot see"),
        ("Q(1, 4) + [j, k].count(1)", "cannot see the value of j"),
        ("Q(1, 4) + [j - k].count(0)", "cannot see the value of j - k"),
        ("Q(1, 4) + Counter([j, k])[1]", "A Counter cannot see"),
        ("Q(1, 4) + Counter([j])[1]", "A dict cannot see"),
        ("{0: Q(1, 8)}.setdefault(j, Q(3, 8))", "A dict cannot see the value of j"),
        ("Q(1, 2) / len({j, k})", "The length of a set cannot see"),
        ("sum(Q(1, 4) for _ in {j, k})", "A loop over a set"),
        ("Q(1, 2) / len((2 * k).free_symbols | {0})", "The length of a set cannot see"),
        ("Q(1, 2) if k in {0} | (2 * x).free_symbols else 0", "truth value of Relational|cannot see the value"),
        ("sum({j, k}) / 3", "A loop over a set"),
        ("math.prod({j, 1})", "A loop over a set"),
        ("sympy.Add(*set([j, k])) / 3", "A loop over a set"),
        ("Q(1, 2) / len(list({j} | {k}))", "A loop over a set"),
        ("Q(1, 2) if {k} & {0} else 0", "A set cannot see the value of k"),
        ("Q(1, 2) if {0} - {k} else 0", "A set cannot see the value of k"),
        ("Q(1, 2) if {0} ^ {k} else 0", "A set cannot see the value of k"),
        ("Q(1, 2) if [k] & {0: 1}.keys() else 0", "A set cannot see the value of k"),
        ("Q(1, 2) if {j, k} <= {0} else 0", "A set or dict cannot see"),
        ("Q(1, 2) if 0 in {j, k} else 0", "A set or dict cannot see"),
        ("Q(1, 2) if j.is_even else 0", "is_even cannot see the value of j"),
        ("Q(1, 2) if j == (k > 0) else 0", "cannot see the value"),
        ("Q(1, 2) * (np.arange(2) == j).sum()", "cannot see the value of j"),
        ("Q(1, 2) * np.count_nonzero([j, k])", "cannot see the value of j"),
        ("Q(1, 2) if np.isin(j, [0]) else 0", "cannot see the value of j"),
        ("np.float32(1) / 3", "looks rounded"),
        ("1 if scalar('y', WithAtoms(Interval.open(0, x), x)) == x else 0", "truth value of Relational"),
        ("exp(-1).evalf(6)", "looks rounded"),
        ("1 if Subsets().vector('v', Binary) == 1 else 0", "cannot see the value of v"),
        ("1 if Subsets().vector('v', Binary) else 0", "cannot see the value of v"),
        ("1 if Plate('N').vector('v', Binary) == 1 else 0", "v needs subscripts"),
        ("1 if Plate('N').vector('v', Binary) else 0", "v needs subscripts"),
        ("Piecewise((1, Eq(Subsets().vector('v', Real), 0)), (0, True))", "not whole vectors"),
        ("sum(count**2 for count in Counter([j, k]).values())", "A Counter cannot see"),
        ("len(FiniteSet(j, k))", "The length of a set cannot see"),
        ("1 if {0, 1}.isdisjoint([k]) else 0", "A set cannot see the value of k"),
        ("1 if {k}.issubset(range(2)) else 0", "A set cannot see the value of k"),
        ("sum(map({0: 1}.get, [j], [0]))", "A dict cannot see the value of j"),
        ("sympy.Dict({0: 1}).get(k, 0)", "A dict cannot see the value of k"),
        ("__import__('pandas').Series([1, 2]).get(k, 0)", "A dict cannot see the value of k"),
        ("1 if (k == 0) is True else 0", "`is` cannot see the value of Eq"),
        ("1 if k.equals(0) else 0", "`equals` cannot see the value of k"),
        ("[1 - j].count(k)", "cannot see the value of"),
        ("1 if scalar('s', FiniteSet(-1, 1)) == scalar('m', FiniteSet(-1, 1)) else 0", "truth value of Relational"),
    ],
)
def test_what_python_would_settle_is_refused(tmp_path, density, cause):
    with pytest.raises(ModelError, match=cause):
        checked(tmp_path, f"model = Family((j, k), {density})")


@pytest.mark.parametrize("subject", ["j", "j + k", "j % 2", "x - 1", "scalar('y', WithAtoms(Positive, 0))"])
def test_a_match_statement_cannot_see_a_value(tmp_path, subject):
    with pytest.raises(ModelError, match="model.py:5: .*cannot see the value of"):
        checked(tmp_path, f"match {subject}:\n    case 0: p = 0.25\n    case 0.5 | _: p = 0.5\nmodel = Family(j, p)")


@pytest.mark.parametrize("subject", ["j > 0", "(0, k == 1)"])
def test_a_match_statement_cannot_see_a_condition(tmp_path, subject):
    with pytest.raises(ModelError, match="model.py:4: .*cannot see the value of"):
        checked(tmp_path, f"match {subject}:\n    case True: p = 0.25\n    case _: p = 0.5\nmodel = Family(j, p)")


@pytest.mark.parametrize("lines", ["for _ in seen: pass", "seen &= {0}", "seen -= {0}"])
def test_a_set_that_has_gathered_counts_cannot_see_their_values(tmp_path, lines):
    with pytest.raises(ModelError, match="model.py:5: .*cannot see the value of"):
        checked(tmp_path, f"seen = set(); seen.add(j); seen.add(k)\n{lines}")


WHOLE = """N, D = Plate("N"), Prefixes(); n, i = N.i, D.i
z, g, w, h = N.vector("z", Binary), N.vector("g", Binary), N.vector("w", Real), N.each(D.vector("h", Real))
u, v, r, s = D.vector("u", Count), D.vector("v", Count), D.vector("r", Real), D.vector("s", Real)
"""


@pytest.mark.parametrize(
    "condition",
    [
        *("z == n", "n == z", "z != k", "z == g", "z == z[1]", "w == w[1]", "z in (n, k)", "h[n] == h[1]"),
        *("u != v", "u == i", "i == u", "u == k", "r == r[1]", "2 * r[1] == r", "u in [v]", "u + v == v"),
        *("sympy.KroneckerDelta(u, v)", "sympy.Contains(u, FiniteSet(0))", "FiniteSet(0).contains(u)"),
        "u in Interval(0, 1)",
    ],
)
def test_a_whole_variable_is_not_compared_by_value(tmp_path, condition):
    with pytest.raises(ModelError, match="model.py:7: .*(needs subscripts|cannot see the value|not whole vectors)"):
        checked(tmp_path, f"{WHOLE}{condition}")


@pytest.mark.parametrize(
    "fact",
    [
        *("z == z", "w != z", "w != x", "r != s", "r != u", "r != x", "z != None", "r in (s, r)", "w in (z, w)"),
        *("exp(r[i]).has(r)", "not r[i].has(s)", "dot(h[n], r).has(n)"),
        *("(x * r[i]).as_independent(r) == (x, r[i])", "(x * w[n]).as_independent(w) == (x, w[n])"),
        *("N.sum(w[n]).has(w)", "dot(h[n], r).has(h)", "not r[i - 1].has(r[i])", "w in exp(w[n]).free_symbols"),
        *("w[n] in exp(w[n]).free_symbols", "j not in (k + u[i]).free_symbols", "len((j + k).free_symbols) == 2"),
        *("{r, h, z} & dot(h[n], r).free_symbols == {h, r}", "(x * dot(h[n], r)).as_independent(h)[0] is x"),
    ],
)
def test_python_may_ask_which_variables_a_formula_has(tmp_path, fact):
    report = checked(tmp_path, f"{WHOLE}assert {fact}\nmodel = Family(j, 0.5)")
    assert report["family.normalized"].verdict == "proved"


@pytest.mark.parametrize("question", ["f.has(w[1])", "w[1] in f.free_symbols", "f.as_independent(w[1])"])
def test_a_formula_may_use_an_entry_under_another_subscript(tmp_path, question):
    with pytest.raises(ModelError, match="ask for the whole variable, w"):
        checked(tmp_path, f"{WHOLE}f = x * N.sum(w[n])\n{question}")


@pytest.mark.parametrize(("entry", "formula"), [("w[n]", "w[n]"), ("h[1]", "dot(h[n], r)")])
def test_a_set_of_variables_is_not_asked_for_an_entry(tmp_path, entry, formula):
    with pytest.raises(ModelError, match=f"ask for all of it, {entry[0]}"):
        checked(tmp_path, f"{WHOLE}{entry} in (x * {formula}).free_symbols - {{x}}")


@pytest.mark.parametrize("line", ["(x > 1) & same", "same & (x > 1)", "both = x > 1; both &= same"])
def test_a_condition_is_not_joined_to_what_python_has_settled(tmp_path, line):
    with pytest.raises(ModelError, match="a condition here is plain True or False"):
        checked(tmp_path, f"{WHOLE}same = r == s\n{line}")


@pytest.mark.parametrize("condition", ["Eq(z[n], k)", "w[n] > x", "N.sum(w[n]) > x", "D.sum(r[i]) > Sample().max(x)"])
def test_a_condition_on_entries_or_sums_can_be_simplified(tmp_path, condition):
    body = f"""{WHOLE}(first, simple), _ = sympy.simplify(Piecewise((7, {condition}), (0, True))).args
assert first == 7 and simple.canonical.compare(({condition}).canonical) == 0
model = Family(j, 0.5)"""
    assert checked(tmp_path, body)["family.normalized"].verdict == "proved"


def test_an_unevaluated_derivative_is_named(tmp_path):
    with pytest.raises(ModelError, match="has left Derivative.* unevaluated"):
        checked(tmp_path, f"{WHOLE}model = Family(x, sympy.diff(D.sum(exp(x * r[i])), x))")


def test_a_sum_does_not_bind_its_index_under_another_name(tmp_path):
    """The helper counts the items that share a label with item r."""
    body = """N = Plate("N"); n = N.i; z = N.vector("z", Binary)
def alike(r): return N.sum(1 - (z[n] - z[r]) ** 2)
def share(r): return z[r] / (1 + N.sum(z[n]))
model = Joint(Family(z, N.prod(0.5)), claims=dict(c=Expectation(N.sum({}), N.size**2)))"""
    with pytest.raises(ModelError, match="the argument r is the index that this sum"):
        checked(tmp_path, body.format("alike(n)"))
    for harmless in ("alike", "share(n)"):
        assert checked(tmp_path, body.format(harmless))["claim.c"].verdict == "refuted"


def test_a_named_law_keeps_its_support_when_it_is_shifted(tmp_path):
    assert (
        checked(tmp_path, "model = Family(x, Uniform(x, 0, 1).subs(x, x - 1))")["family.normalized"].verdict == "proved"
    )


@pytest.mark.parametrize(
    "lines",
    [
        "p = 1; p /= 3; p *= 3 / 4",
        "ps = [1]; ps[0] /= 4; alias = ps; ps += [0]; p = alias[-2]",
        "p = 0.25 if type(2.5) is float else 1",
        "p = statistics.mean([0.1, 0.4])",
        "p = Fraction(0.1) * 5 / 2",
        "p = divmod(0.3, 0.1)[0] / 12",
        "import numba\n@numba.njit(cache=False)\ndef half(n): return n / 2 if n > 0 else 0\np = half(1) / 2",
        "import copy; p = 0.25 * (copy.deepcopy({'of': [j]})['of'][0] is j)",
        "import pandas; p = float(pandas.DataFrame({'a': [0.25], 'b': [1]})[['a']].get('a')[0])",
        "class Town:\n    keys, pop = (), 4\np = 1 / Town().pop",
        "p = 1 if exp(x) in (x * exp(x)).free_symbols else 0.25",
        "p = 1 if sympy.ImmutableMatrix(0, 0, []) else 0.25",
        "p = Counter('abcd').get('a') / len({0, 1}.union([2, 3]))",
        "class A:\n    def p(self): return 0.25\nclass B(A):\n    def p(self): return super().p()\np = B().p()",
        "p = math.prod(0.5 for _ in (j * k).free_symbols)",
        "p = math.prod(0.5 for _ in (j * x).free_symbols - {x} | {k})",
        "p = 0.25 if j not in {k, x} & (j * k).free_symbols else 1",
        "p = math.prod(0.5 for _ in {x, scalar('y', Positive)})",
        "first, *others = sorted({1, 2, 3} - {2}); p = 1 / sum([first, *others])",
        "seen = alias = {4, 5}; seen &= {4}; p = 1 / sum(alias) * (6 & 3 ^ 3)",
        "match {0.5: 0.25}:\n    case {0.5: p}: pass",
    ],
)
def test_ordinary_python_keeps_its_meaning(tmp_path, lines):
    assert checked(tmp_path, f"{lines}\nmodel = Family((j, k), p)")["family.normalized"].verdict == "proved"


def test_a_dataclass_reads_its_annotations_as_written(tmp_path):
    (path := tmp_path / "model.py").write_text(f"""from __future__ import annotations
{HEAD}from dataclasses import dataclass
from typing import ClassVar
@dataclass
class Law:
    version: ClassVar[int] = 1
    p: float = 1
model = Family(j, Law(0.5).p)""")
    assert check(path)["family.normalized"].verdict == "proved"


@pytest.mark.parametrize("module", ["__main__", "my_models"])
@pytest.mark.parametrize(
    "test", ["1 if j == 0 else 2", "j != k", "j + k == 1", "j + 1 == k", "j.is_even", "j.equals(0)"]
)
def test_a_session_cannot_compare_counts(test, module):
    with pytest.raises(ModelError, match="cannot see the value of j"):
        exec(test, {"__name__": module, "j": scalar("j", Binary), "k": scalar("k", Binary)})


@pytest.mark.parametrize(
    "lookup",
    [
        "j in {0}",
        "v[1] not in {0, 1, 2}",
        "{0: j, 1: 2}.get(j, j)",
        "{0: j}.get(j)",
        "table = {(0, 0): 1}\ntable.get((j, v[1]))",
        "table = {0: 1}\nfor _ in range(99):\n    table.get(j if _ > 90 else 0, 0)",
        "def f(table):\n    return (table\n        .get(j))\nf({0: 1})",
        "import collections\ncounts = collections.Counter([1])\ncounts[j]",
    ],
)
def test_a_session_cannot_look_for_a_count_among_numbers(lookup):
    with pytest.raises(ModelError, match="A set or dict cannot see the value of"):
        exec(lookup, {"j": scalar("j", Binary), "v": Prefixes().vector("v", Binary)})


def test_a_session_may_key_a_dict_by_counts():
    j, k = scalar("j", Binary), scalar("k", Binary)
    values = {j: 0} | dict(zip([k], [1], strict=True))
    assert values.get(j, 5) == 0 and values[k] == 1 and j in (j + k).free_symbols
    assert (j + k).subs({j: 1, k: 1}) == 2


@pytest.mark.parametrize(
    "quarter",
    ["1 / 3 * 3 / 4", "0.5**2", "0.0625**0.5", "1 - 0.75", "abs(-0.25)", "{j: 0.25}.get(j)", "{0: 1}.get(2, 0.25)"],
)
def test_python_may_compute_what_it_gets_right(tmp_path, quarter):
    report = checked(tmp_path, f"model = Family((j, k), {quarter})")
    assert report["family.normalized"].verdict == "proved"


@pytest.mark.parametrize(
    ("number", "exact"),
    [
        ("1 / 3", Fraction(1, 3)),
        ("0.07**2", Fraction(49, 10**4)),
        ("1 - 0.9999", Fraction(1, 10**4)),
        ("sum([1, 1e-20])", 1 + Fraction(1, 10**20)),
        ("-(1 - 2**-60)", Fraction(1, 2**60) - 1),
        ("1e-200 * 1e-200", Fraction(1, 10**400)),
        ("(10**20 + 1) / 10**20", 1 + Fraction(1, 10**20)),
        ("0.3 % 0.1 + 1 // 0.1", 10),
        ("Q(0.1)", Fraction(1, 10)),
        ("0.1234567890123456 * 10", Fraction("1.234567890123456")),
    ],
)
def test_pythons_arithmetic_in_a_model_file_is_exact(tmp_path, number, exact):
    """SymPy has just seen 1.0, which is the same float as some of these."""
    path = tmp_path / "model.py"
    path.write_text(f"{HEAD}exp(1.0)\nmodel = Family(x, exp({number}))")
    assert t.argument(load(path).spec.laws["family"].density) == t.num(exact)


def test_numpys_floats_keep_their_own_arithmetic(tmp_path):
    body = "import numpy\nmodel = Family((j, k), 1 if ~(numpy.float64(4) / 2 > 0) else 0.25)"
    assert checked(tmp_path, body)["family.normalized"].verdict == "proved"


def test_rounding_that_reaches_no_formula_is_no_error(tmp_path):
    body = "total = 1.0\nfor n in range(99):\n    total += 0.5**n\nmodel = Family((j, k), Q(1, round(total) + 1))"
    assert checked(tmp_path, body)["family.normalized"].verdict == "proved"


def test_an_optional_real_argument_may_be_tested_for_truth(tmp_path):
    body = "rate = scalar('rate', Positive)\nmodel = Family(x, Exponential(x, rate=rate or 1))"
    assert checked(tmp_path, body)["family.normalized"].verdict == "proved"


def test_a_sum_over_the_data_is_compared_by_value(tmp_path):
    body = """a, b, r, y, data = *(scalar(name, Positive) for name in "abr"), scalar("y", Count), Sample()
count = Piecewise((0, data.sum(1) == 2), (data.sum(1), True))
model = Model(Family(y, Poisson(y, r)), Family(r, Gamma(r, a, rate=b)), {a: a + data.sum(y), b: b + count})"""
    assert checked(tmp_path, body)["update.conjugate"].verdict == "refuted"


def test_no_claim_is_made_of_a_size_that_no_graph_has():
    D, x = Graphs(), scalar("x", Binary)
    claim = Expectation(x * (1 + KroneckerDelta(D.size, 2)), Rational(1, 2))
    with pytest.raises(ModelError, match="Graphs has only some"):
        check(Family(x, Bernoulli(x, Rational(1, 2)), claims={"mean": claim}))


def test_no_counts_have_a_negative_total():
    with pytest.raises(ModelError, match="not negative"):
        Prefixes().vector("k", Total(-1))
