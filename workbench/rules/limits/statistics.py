"""The statistic of an exponential family: the factorisation, and the square (A.2).

A component has a `value`, a formula in the data, and a `weight`, a formula in the parameter. With a `start`, it has
an entry for each coordinate from there on. The sum of the values over the observations is then sufficient.
"""

from collections.abc import Sequence
from functools import partial

from workbench.kernel.claims.laws import Method
from workbench.kernel.claims.projection import projected, step_of, tail_of
from workbench.kernel.claims.updates import kernel_of
from workbench.kernel.claims.witnesses import at_witness, declare, differ
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.values import Value
from workbench.rules.limits.hypotheses import Check, at_every_size, coarser, witness_tail
from workbench.syntax import terms as t
from workbench.syntax.spec import ADD, MAX, MIN, Spec
from workbench.syntax.terms import Term
from workbench.syntax.validation import check_term

STATISTIC = t.sym("S")  # in an inverse


def latent_of(spec: Spec) -> tuple[str, ...]:
    """With no prior, every parameter that is not declared known."""
    free = (name for name in spec.parameters("likelihood") if name not in spec.fixed)
    return spec.laws["prior"].drawn if "prior" in spec.laws else tuple(free)


def observed(spec: Spec, components: Sequence[Method]) -> list[Method]:
    """The components that vary with the data. The others belong to the normalising constant."""
    return [component for component in components if t.names(component["value"]) & set(spec.laws["likelihood"].drawn)]


def entries(view: View, component: Method) -> list[Value]:
    start = component["start"]
    places = [p for p in view.explicit + view.generic if (p - start).decide(s.NONNEGATIVE)] if start else [None]
    return [view.number(component["value"], place) for place in places]


class _Statistic:
    def __init__(self, proof: Proof, components: Sequence[Method]) -> None:
        self.proof, self.spec, self.components = proof, proof.spec, observed(proof.spec, components)
        self.data, self.latent = self.spec.laws["likelihood"].drawn, latent_of(self.spec)
        self.names = self.spec.closure(self.data + self.latent + self.spec.parameters("likelihood"))
        if set(self.spec.closure(self.data)) & set(self.latent):
            raise Unable("the support depends on the parameter")
        reads = self.spec.reads
        if any(reads(c["value"]) & set(self.latent) or reads(c["weight"]) & set(self.data) for c in components):
            raise Unable("the data and the parameter do not separate")
        products = [(t.mul(c["weight"], c["value"]), c["start"]) for c in components]
        self.pairing = t.add(*(("sum", term, t.num(start), t.SIZE) if start else term for term, start in products))
        check_term(self.spec, self.pairing)

    def factorises(self, reader: Reader) -> Check:
        """Without the exponential of weights times values, the likelihood is free of the parameter."""
        density = kernel_of(self.spec.laws["likelihood"].density, self.spec.carriers(self.latent))
        rest = t.mul(density, ("exp", t.neg(self.pairing)))
        view = Declaring(reader, self.names, self.data)
        other = Declaring(view, self.latent, tag="other")
        return lambda: self.proof.identity(view.number(rest), other.number(rest))

    def projects(self, reader: Reader, merges: Sequence[Term]) -> Check:
        """The coarse statistic is the fine one without its last entry, or with its last two merged."""
        fine, how = Declaring(reader, self.names), step_of(self.spec)
        coarse = projected(fine, how)

        def check() -> None:
            for component, merge in zip(self.components, merges, strict=True):
                value, start = component["value"], component["start"]
                for place in coarse.explicit + coarse.generic if start else [None]:
                    if place is not None and (place - start).decide(s.NEGATIVE):
                        continue
                    image = fine.number(value, place)
                    if how == "merge" and place is not None and place.key == coarse.size.key:
                        image = fine.apply(merge, u=image, v=fine.number(value, fine.size))
                    self.proof.identity(coarse.number(value, place), image)

        return check

    def determines(self, reader: Reader, inverses: Method) -> Check:
        """Each observed variable is a function of one component, so that every function of the data is."""
        view = Declaring(reader, self.names)

        def check() -> None:
            for name in self.data:
                variable, (number, inverse) = self.spec[name], inverses[name]
                component = self.components[number]
                if self.spec.reads(inverse) & {*self.data, *self.latent} or (component["start"] or 0) > variable.start:
                    raise Unable(f"the inverse for {name} is no function of the statistic")
                term = t.replace(inverse, {STATISTIC: component["value"]})
                if variable.shape == "matrix" or any(part[0] in t.BINDERS for part in t.walk(inverse)):
                    raise Unable("an inverse acts on one entry at a time")
                for place in view.places(name):
                    self.proof.identity(view.number(term, place), view.scalar(name, place))

        return check

    def forgets(self, reader: Reader, method: Method) -> None:
        """Two observations with one statistic, whose projections have different statistics."""
        first = declare(reader, self.names)
        views = first, declare(first, self.data, tag="other")
        for component in self.components:
            if not all(map(equal, *(entries(view, component) for view in views))):
                raise Unable("the two observations have different statistics")
        left, right = (entries(coarser(view, method), self.components[method["component"]]) for view in views)
        differ(self.proof, left[method["entry"]], right[method["entry"]])


def _factorised(proof: Proof, method: Method) -> _Statistic:
    statistic = _Statistic(proof, method["statistic"])
    names, pairing = statistic.names + statistic.latent, statistic.pairing
    at_every_size(proof, "factorisation in a statistic", statistic.factorises, names, [pairing], key=pairing)
    return statistic


def sufficient(proof: Proof, method: Method) -> None:
    if "kind" in method:
        raise Unable("sufficiency has no witness")
    _factorised(proof, method)


def projective(proof: Proof, method: Method) -> None:
    """That a sufficient statistic determines that of the projected observation: by `merges` or `inverses`."""
    statistic, tail = _factorised(proof, method), tail_of(step_of(proof.spec))
    names, terms = statistic.names, [statistic.pairing]
    if "kind" in method:
        at_witness(proof, method, lambda reader: statistic.forgets(reader, method), witness_tail(proof.spec, method))
    elif "inverses" in method:
        terms += [inverse for _, inverse in method["inverses"].values()]
        at_every_size(proof, "statistic inverts", lambda r: statistic.determines(r, method["inverses"]), names, terms)
    elif set(method["merges"]) <= {ADD, MAX, MIN}:
        statement = partial(statistic.projects, merges=method["merges"])
        at_every_size(proof, "statistic projects", statement, names, terms, tail)
    else:
        raise Unable("the entries of a statistic merge by Add, Max or Min")
