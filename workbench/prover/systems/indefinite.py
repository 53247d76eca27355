"""Seeking sites at which a covariance function gives a negative determinant."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product

from flint import arb, arb_mat

from workbench.kernel.failures import Unable, check_clock
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.views import View
from workbench.kernel.normal_form.balls import Balls
from workbench.prover.points import FAR_TRIALS, Point
from workbench.rules.systems.grams import LARGEST_WITNESS, NotDefinite, rooted_covariances
from workbench.syntax import terms as t
from workbench.syntax.spec import LEFT, RIGHT, Spec
from workbench.syntax.terms import Term

SPACINGS = [*map(Fraction, ("1", "1/2", "1/5", "2", "1/20", "5"))]
TRIALS = (*range(7), *FAR_TRIALS[:4])


def indefinite_sites(spec: Spec, role: str) -> Iterator[NotDefinite]:
    """Equally spaced sites, the fewest first. Balls screen them, since an exact determinant is slow."""
    for covariance, size in product(rooted_covariances(spec, role), range(1, LARGEST_WITNESS + 1)):
        grams = [part for part in t.walk(covariance) if t.tag(part) == "gram"]
        for trial, spacing in product(TRIALS, SPACINGS[: 1 if size == 1 else None]):
            check_clock()
            with suppress(Unable):
                point, names = Point(spec, size, trial), spec.closure(spec.parameters(role))
                point.draw(point.reader, names)
                for sites in (t.name_of(t.children(gram)[2]) for gram in grams):
                    point.values.update({t.at(sites, t.num(k)): k * spacing for k in range(1, size + 1)})
                view = Declaring(point.reader, names)
                if any(_determinant(view, gram) < 0 for gram in grams) and all(map(view.in_domain, names)):
                    yield NotDefinite(size=size, point=point.pairs(), covariance=covariance)


def _determinant(view: View, gram: Term) -> arb:
    body, nugget, sites = t.children(gram)
    places = [t.at_index(sites, t.num(k + 1)) for k in range(len(view.explicit))]

    def entry(row: Term, column: Term) -> arb:
        term = t.add(t.replace(body, {LEFT: row, RIGHT: column}), nugget if row == column else t.ZERO)
        return Balls(view.algebra.atoms).value(view.number(term))

    return arb_mat([[entry(row, column) for column in places] for row in places]).det()
