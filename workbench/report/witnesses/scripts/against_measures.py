"""Witnesses against a law that has no density: its formula is an intensity of jumps, or a transform."""

from collections.abc import Callable

from workbench.report.witnesses.scripts.against_updates import updated
from workbench.report.witnesses.scripts.script_parts import Function, Script
from workbench.syntax import terms as t
from workbench.syntax.counts import chance
from workbench.syntax.kinds import form_of, formula_of, system_of
from workbench.syntax.spec import Law


def kinds(script: Script) -> dict[str, Callable[[Script], None]]:
    if form_of(_law(script)).transform:
        return {"mass": _at_zero, "negative": _variance, "excess": _excess, "marginal": _lifted_argument}
    of_a_law = {"mass": _small_jumps, "negative": _negative, "marginal": _added_intensities}
    return of_a_law | {"ratio": _thinned, "endless": _counted}


def _law(script: Script) -> Law:
    return script.spec.laws.get("family") or script.spec.laws["prior"]


def _begin(script: Script, wish: str, *more: str) -> tuple[Function, str]:
    """The law's formula, and the name of its argument."""
    formula, argument = formula_of(_law(script))
    assert argument
    script.begin()
    return script.formula(wish, formula, *more), t.name_of(argument)


def _at_zero(script: Script) -> None:
    transform, s = _begin(script, "transform")
    script.show(transform({s: script.whole(s, t.ZERO)}), "1", "the transform at 0", "should be")


def _excess(script: Script) -> None:
    script.show(f"1 - {_begin(script, 'transform')[0]()}", "0", "the mean of 1 - exp(-dot(s, x))", "should be at least")


def _variance(script: Script) -> None:
    transform, s = _begin(script, "transform")
    twice = transform({s: script.whole(s, t.mul(t.num(2), script.spec[s].term))})
    script.show(f"{twice} - {transform()}**2", "0", "the variance of exp(-dot(s, x))", "should be at least")


def _lifted_argument(script: Script) -> None:
    """Merged blocks share one argument, and a deleted coordinate has the argument 0."""
    transform, s = _begin(script, "transform")
    coarse = script.names[s]
    last = f"{coarse}[{script.size - 1}]" if system_of(script.spec).merges else "mp.zero"
    sides = transform({s: f"{coarse} | {{{script.size}: {last}}}"}), transform({s: coarse}, steps=1)
    script.show(*sides, "the transform of the marginal", "the transform at the coarser index")


def _negative(script: Script) -> None:
    intensity, _ = _begin(script, "intensity", script.python.index)
    script.show(intensity({}, script.d), "0", "the intensity", "should be at least")


def _small_jumps(script: Script) -> None:
    intensity, jump = _begin(script, "intensity", script.python.index)
    integral = script.mass(f"min(1, {script.names[jump]}) * {intensity({}, script.d)}", [jump])
    script.show(integral, "'finite'", "the integral of min(1, jump)", "should be")


def _added_intensities(script: Script) -> None:
    intensity, _ = _begin(script, "intensity", script.python.index)
    kept = f"{script.d} - 1"
    fine = " + ".join(intensity({}, block) for block in [kept, *[script.d] * system_of(script.spec).merges])
    script.show(fine, intensity({}, kept, steps=1), "the intensity of the marginal", "that at the coarser index")


def _counted(script: Script) -> None:
    intensity, jump = _begin(script, "intensity", script.python.index)
    missed = script.formula("missed", chance(script.spec, 0), script.python.index)
    integral = script.mass(f"(1 - {missed({}, script.d)}) * {intensity({}, script.d)}", [jump])
    script.show(integral, "'finite'", "the mean number of atoms that one observation counts", "should be")


def _thinned(script: Script) -> None:
    """An atom stays unseen if each observation gives it the count 0."""
    intensity, _ = _begin(script, "intensity", script.python.index)
    missed, data = script.formula("missed", chance(script.spec, 0), script.python.index), script.python.data
    script.lines.append(f"{data} = [0] * {script.found.observations}")
    sides = f"{intensity({}, script.d)} * {missed({}, script.d)}**len({data})", intensity(updated(script), script.d)
    script.show(*sides, "the intensity of the unseen atoms", "that at the updated hyperparameters")
