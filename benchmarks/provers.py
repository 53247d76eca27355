"""Our proof for all sizes, against SymPy and Maxima on the one integral or sum from size 4 to size 3.

    python benchmarks/provers.py --full     every side, in one run
    python benchmarks/provers.py            our side, against the peers' times from the last full run

The claims are the true projectivity claims of tests/models/cases. Times are processor times, after start-up. Ours is
the median of five searches from empty caches, each with its replay. The peers are helped, off the clock: matrices are
inverted for them, few-valued variables are written out, conditions of convergence are waived, and Maxima is told that
no real parameter is whole. The exit status is 1 if a target is missed.
"""

import argparse
import json
import multiprocessing
import runpy
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

import sympy as sp
from sympy.printing.str import StrPrinter

from workbench.kernel.normal_form import ratios
from workbench.language.translation import SYMPY_FUNCTIONS
from workbench.prover.attempts import Outcome
from workbench.prover.search import Prover
from workbench.syntax.errors import ModelError
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

CASES = Path(__file__).parents[1] / "tests" / "models" / "cases"
SIZE, CAP = 4, 20
TARGETS = {"SymPy": 20, "Maxima": 2}
Values = dict[tuple[Any, ...], Any]  # by (name,), (name, i) or (name, row, column)
OPERATIONS = SYMPY_FUNCTIONS | {
    "pow": sp.Pow, "max": sp.Max, "min": sp.Min, "add": lambda *parts: sum(parts[1:], parts[0]),
    "mul": lambda *parts: sp.prod(parts), "gt": lambda a, b: sp.Piecewise((1, a > b), (0, True)),
    "ge": lambda a, b: sp.Piecewise((1, a >= b), (0, True)), "if": lambda c, a, b: c * a + (1 - c) * b,
    "inverse": lambda a: a.adjugate() / a.det("berkowitz"), "det": lambda a: a.det("berkowitz"),
    "transpose": sp.transpose, "trace": sp.trace, "dot": lambda u, v: u.dot(v),
}  # fmt: skip


def claims() -> Iterator[tuple[str, Spec, str]]:
    for path in sorted(CASES.glob("*.py")):
        try:
            case = runpy.run_path(str(path))
        except ModelError:
            continue
        spec = case.get("reference", case["model"]).spec
        roles = [role for role in spec.laws if case["expect"].get(f"{role}.projective")]
        yield from ((f"{path.stem} {role}", spec, role) for role in roles if spec.system != "None")


def written(term: Term, size: int, values: Values, i: int | None = None) -> Any:
    """A term in plain SymPy, at one size."""

    def of(part: Term, index: int | None = i) -> Any:
        return written(part, size, values, index)

    op, *parts = term
    match op:
        case "num" | "pi" | "i" | "size":
            return sp.Rational(*parts) if parts else sp.sympify({"pi": sp.pi, "i": i, "size": size}[op])
        case "var" | "sym":
            return values[(parts[0],) if op == "var" else term]
        case "at":
            return values.get((parts[0], k := int(of(parts[1]))), values.get((parts[0], k, k)))
        case "sum" | "prod":
            return (sp.Add if op == "sum" else sp.Mul)(
                *(of(parts[0], k) for k in range(of(parts[1]), of(parts[2]) + 1))
            )
        case "matrix":
            return sp.Matrix(size, size, lambda j, k: values[parts[0], min(j, k) + 1, max(j, k) + 1])
        case "column" | "diag" | "eye":
            entries = [of(parts[0], k + 1) if parts else 1 for k in range(size)]
            return sp.Matrix(entries) if op == "column" else sp.diag(*entries)
        case "multigamma":
            gammas = (sp.gamma(of(parts[0]) - sp.Rational(k, 2)) for k in range(size))
            return sp.pi ** sp.Rational(size * (size - 1), 4) * sp.prod(gammas)
    return OPERATIONS[op](*map(of, parts))


@dataclass
class Problem:
    """Pairs of a marginal and the density that it must equal, or, with `free_of`, be a constant multiple of."""

    spec: Spec
    role: str
    facts: list[Any] = field(default_factory=list)
    free_of: list[Any] = field(default_factory=list)
    symbols: list[Any] = field(default_factory=list)

    def __post_init__(self) -> None:
        law, self.merges = self.spec.laws[self.role], self.spec.system == "Partitions"
        self.pairs = []
        for fine in self.points(self.spec.closure(self.spec.parameters(self.role)), SIZE, {}):
            known = len(self.symbols)
            for coarse in self.points(law.drawn, SIZE - 1, self.projected(fine)):
                touched = [key for key in self.keys(law.drawn, SIZE) if key not in coarse]
                marginal = self.marginal(touched, coarse | fine)
                self.pairs.append((marginal, written(law.density, SIZE - 1, coarse)))
            self.free_of += self.symbols[known:] if law.normalize else []

    def keys(self, names: tuple[str, ...], size: int) -> Iterator[tuple[Any, ...]]:
        for variable in map(self.spec.__getitem__, self.spec.in_order(names)):
            lines = range(variable.start, size + 1)
            cells = [(j, k) for k in lines for j in range(1, k + 1)]
            places = {"scalar": [()], "vector": [(k,) for k in lines], "matrix": cells}[variable.shape]
            yield from ((variable.name, *place) for place in places)

    def ends(self, key: tuple[Any, ...], size: int, values: Values) -> tuple[Any, Any]:
        domain = self.spec[key[0]].domain
        if len(key) == 3:
            return (sp.S.Zero if key[1] == key[2] else -sp.oo), sp.oo
        low, high = (end and written(end, size, values, *key[1:]) for end in (domain.low, domain.high))
        return -sp.oo if low is None else low, sp.oo if high is None else high

    def symbol(self, key: tuple[Any, ...], low: Any, high: Any) -> Any:
        discrete = self.spec[key[0]].domain.discrete
        sign = {"nonnegative" if discrete and not low.is_positive else "positive": True} if low.is_nonnegative else {}
        self.symbols.append(x := sp.Symbol(f"v{len(self.symbols)}", real=True, integer=discrete or None, **sign))
        self.facts += [(x, ">=" if discrete else ">", low), (high, ">=" if discrete else ">", x)]
        return x

    def points(self, names: tuple[str, ...], size: int, given: Values) -> list[Values]:
        """Symbols for the variables, and each value in turn for those that have few."""
        points = [given]
        for key in self.keys(names, size):
            domain, (low, high) = self.spec[key[0]].domain, self.ends(key, size, points[0])
            high = sp.S.One if domain.one_hot else high
            if domain.total and key[1] == size:
                rest = (("at", key[0], ("num", k, 1)) for k in range(1, size))
                left = ("add", domain.total, ("mul", ("num", -1, 1), ("add", *rest)))
                points = [p | {key: x} for p in points if not (x := written(left, size, p)).is_negative]
                self.facts += [] if domain.discrete else [(points[0][key], ">", sp.S.Zero)]
                continue
            few = domain.discrete and (high - low).is_Integer and high - low < SIZE
            options = [sp.Rational(*v[1:]) for v in domain.values] or few and [low + k for k in range(high - low + 1)]
            points = [p | {key: x} for p, x in product(points, options or [self.symbol(key, low, high)])]
        return points

    def projected(self, fine: Values) -> Values:
        coarse = {key: value for key, value in fine.items() if SIZE not in key}
        for name in (key[0] for key in fine if self.merges and SIZE in key):
            blocks = {("sym", "u"): fine[name, SIZE - 1], ("sym", "v"): fine[name, SIZE]}
            coarse[name, SIZE - 1] = written(self.spec[name].merge, SIZE, fine | blocks)
        return coarse

    def marginal(self, touched: list[Any], values: Values) -> Any:
        if not touched:
            return written(self.spec.laws[self.role].density, SIZE, values)
        (key, *others), variable = touched, self.spec[touched[0][0]]
        low, high = self.ends(key, SIZE, values)

        def over(low: Any, high: Any, place: Any) -> Any:
            if variable.domain.values:
                return sum(self.marginal(others, values | place(sp.Rational(*v[1:]))) for v in variable.domain.values)
            body = self.marginal(others, values | place(x := self.symbol(key, low, high)))
            del self.facts[-2:]
            return (sp.Sum if variable.domain.discrete else sp.Integral)(body, (x, low, high))

        if key[1:] == (SIZE, SIZE):  # above the value that makes the determinant 0
            whole = written(variable.term, SIZE, values | {key: 0})
            least = -whole.det("berkowitz") / whole[:-1, :-1].det("berkowitz")
            return over(low, high, lambda x: {key: least + x})
        if not self.merges:
            return over(low, high, lambda x: {key: x})
        first = (key[0], SIZE - 1)
        union, (least, most) = values[first], self.ends(first, SIZE, values)
        if variable.merge[0] == "add":
            span = (low if most == sp.oo else sp.Max(low, union - most), sp.Min(high, union - least))
            return over(*span, lambda x: {key: x, first: union - x})
        span = (low, union) if variable.merge[0] == "max" else (union, high)
        return over(*span, lambda x: {key: x, first: union}) + over(*span, lambda x: {key: union, first: x})


def sympy_closes(problem: Problem) -> bool:
    def closes(marginal: Any, density: Any) -> bool:
        value = sp.sympify(marginal).doit(conds="none").replace(sp.Piecewise, lambda first, *_: first[0])
        if value.has(sp.Integral, sp.Sum):
            return False
        if problem.spec.laws[problem.role].normalize:
            return not sp.simplify(value / density).has(*problem.free_of)
        return sp.simplify(value / density) == 1 or sp.simplify(value - density) == 0

    return all(closes(*pair) for pair in problem.pairs)


def time_sympy(problem: Problem) -> float | None:
    """In a fork of this process, which the cap ends."""

    def attempt() -> None:
        sp.core.cache.clear_cache()
        signal.setitimer(signal.ITIMER_PROF, CAP)
        start = time.process_time()
        with suppress(Exception):  # SymPy's own errors count as not closing
            if sympy_closes(problem):
                seconds.value = time.process_time() - start

    context = multiprocessing.get_context("fork")
    seconds, worker = context.Value("d"), context.Process(target=attempt)
    worker.start()
    worker.join()
    return seconds.value or None


class MaximaPrinter(StrPrinter):
    NAMES = {"Abs": "abs", "loggamma": "log_gamma", "besseli": "bessel_i", "besselk": "bessel_k", "Max": "max",
             "Min": "min", "RisingFactorial": "pochhammer", "KroneckerDelta": "kron_delta"}  # fmt: skip
    CONSTANTS = {sp.pi: "%pi", sp.E: "%e", sp.oo: "inf", -sp.oo: "minf", sp.true: "true"}

    def _print(self, e: Any, **settings: Any) -> str:
        if isinstance(e, sp.Integral | sp.Sum):
            text = self._print(e.function)
            for limits in e.limits:
                call = "integrate({}, {})" if isinstance(e, sp.Integral) else "summed(sum({}, {}))"
                text = call.format(text, self.stringify(limits, ", "))
            return text
        if isinstance(e, sp.Piecewise):
            return "(if {})".format(" elseif ".join(f"{self._print(c)} then {self._print(v)}" for v, c in e.args))
        if type(e).__name__ in self.NAMES:
            return f"{self.NAMES[type(e).__name__]}({self.stringify(e.args, ', ')})"
        return self.CONSTANTS.get(e) or super()._print(e, **settings)


MAXIMA = """display2d: false$ ratprint: false$ assume_pos: true$ gamma_expand: true$ beta_expand: true$
:lisp (defun retrieve (text flag) (if (search "INTEGER" (string-upcase (format nil "~a" text))) '$no (merror "")))
load(simplify_sum)$ integrate(x^(1/3)*exp(-x), x, 0, inf)$ simplify_sum(sum(1/k!, k, 0, inf))$
summed(s) := if freeof(nounify(sum), s) then s else simplify_sum(s)$
done(r) := freeof(nounify(integrate), nounify(sum), r) and ({done})$
closes(r) := done(r) or done(ratsimp(r)) or done(radcan(makegamma(r)))
  or done(ratsimp(minfactorial(makefact(radcan(r)))))$
{facts}
(start: elapsed_run_time(), runs: 0,
  do (closed: {goals}, runs: runs + 1, if closed # true or elapsed_run_time() - start > 0.3 then return(0)),
  if closed = true then print("seconds", (elapsed_run_time() - start)/runs))$
"""


def time_maxima(problem: Problem) -> float | None:
    """Its clock is coarse, so a quick problem is repeated."""
    text = MaximaPrinter().doprint
    facts = [f"declare({x}, {'integer' if x.is_integer else 'noninteger'})$" for x in problem.symbols]
    facts += [f"assume({text(a)} {op} {text(b)})$" for a, op, b in problem.facts if a != sp.oo and b != -sp.oo]
    constant = f"freeof({', '.join(map(str, [*problem.free_of, 'nothing']))}, r)"
    script = MAXIMA.format(
        done=constant if problem.spec.laws[problem.role].normalize else "is(r = 1)",
        facts="\n".join(facts),
        goals=" and ".join(f"closes(({text(marginal)})/({text(density)}))" for marginal, density in problem.pairs),
    )
    command = ["prlimit", f"--cpu={CAP + 2}", "maxima", "--very-quiet"]
    lines = subprocess.run(command, input=script, capture_output=True, text=True, check=False).stdout.splitlines()
    return next((float(line.split()[1]) for line in lines if line.startswith("seconds")), None)


def forget() -> None:
    """Empty our caches, as SymPy's are. The table's parsed formulas and FLINT's rings are start-up."""
    modules = [module for name, module in sys.modules.items() if name.startswith("workbench.")]
    functions = [item for module in modules for name, item in vars(module).items() if name not in ("formula", "_ring")]
    for function in (*functions, *ratios.MEMOS):
        if hasattr(function, "cache_clear"):
            function.cache_clear()


def time_ours(spec: Spec, role: str) -> float | None:
    times = []
    for _ in range(5):
        forget()
        start = time.process_time()
        if Outcome(Prover(spec).prove(f"{role}.projective")).theorem is None:
            return None
        times.append(time.process_time() - start)
    return statistics.median(times)


def summary(rows: dict[str, dict[str, float | None]], peers: list[str]) -> int:
    missed = False
    print(f"\nours closes {sum(bool(row['ours']) for row in rows.values())} of {len(rows)} claims, for all sizes")
    for peer in peers:
        closed = [row for row in rows.values() if row[peer]]
        speedups = [row[peer] / row["ours"] for row in closed if row["ours"]]
        mean = statistics.geometric_mean(speedups)
        missed |= mean < TARGETS[peer] or len(speedups) < len(closed)
        print(f"{peer} closes {len(closed)}; ours closes {len(speedups)} of those, {mean:.2f} times as fast", end=" ")
        print(f"in geometric mean (target: {TARGETS[peer]})")
    return int(missed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--full", action="store_true", help="time the peers again")
    parser.add_argument("--scratch", type=Path, default=Path(tempfile.gettempdir()) / "workbench-provers.json")
    arguments = parser.parse_args()
    peers = {"SymPy": time_sympy} | ({"Maxima": time_maxima} if shutil.which("maxima") else {})
    kept = json.loads(arguments.scratch.read_text()) if arguments.scratch.exists() and not arguments.full else {}
    x, a = sp.symbols("x a", positive=True)
    sp.simplify(sp.integrate(x**a * sp.exp(-x), (x, 0, sp.oo)) + sp.summation(a**x / sp.factorial(x), (x, 0, sp.oo)))
    print(f"{'milliseconds':50}", *(f"{side:>9}" for side in ("ours", *peers)))
    rows = {}
    for name, spec, role in claims():
        for peer in (peer for peer in peers if peer not in kept.setdefault(name, {})):
            kept[name][peer] = peers[peer](Problem(spec, role))
            arguments.scratch.write_text(json.dumps(kept))
        rows[name] = {"ours": time_ours(spec, role)} | {peer: kept[name][peer] for peer in peers}
        print(f"{name:50}", *(f"{1000 * s:9.1f}" if s else f"{'-':>9}" for s in rows[name].values()), flush=True)
    return summary(rows, list(peers))


if __name__ == "__main__":
    sys.exit(main())
