"""What each lemma sets out to show."""

from collections.abc import Mapping, Sequence

from workbench.algebra.gathering import summands
from workbench.algebra.simplifying import simplified
from workbench.algebra.term_parts import MATRICES
from workbench.kernel.claims.masses import Induction, Product
from workbench.kernel.claims.updates import Conjugate, kernel_of
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.theorems import Argument
from workbench.prover.attempts import FAILURES
from workbench.report.document import Formula, Inline, say, sentence, series
from workbench.report.formulas.nodes import (
    DOTS,
    Display,
    as_term,
    call,
    equation,
    listed,
    primed_name,
    rel,
)
from workbench.report.formulas.notation import Notation
from workbench.report.lessons.case_values import Reading
from workbench.report.lessons.integral_items import Item, routine
from workbench.report.lessons.series_items import what_is_summed
from workbench.report.meanings import last_step
from workbench.report.published.normal_forms import reduced
from workbench.report.results import constant_of, law_of, likelihood_constant, primed
from workbench.rules.limits.masking import Masked
from workbench.rules.limits.sufficiency import observed
from workbench.rules.systems.gibbs_type import GivenRecursion
from workbench.rules.systems.levels import is_enumerated
from workbench.rules.systems.seating import Seating
from workbench.rules.systems.wider import Widened
from workbench.syntax import terms as t
from workbench.syntax.kinds import form_of, system_of
from workbench.syntax.spec import LEFT, RIGHT, Spec, Variable
from workbench.syntax.statements import Component, Update
from workbench.syntax.terms import Term
from workbench.syntax.unknown_functions import unknown_function

CHECKS = {  # lemmas that a textbook would leave to the reader
    "non-negative": "the density is not negative",
    "defined": "the likelihood is defined for all data and parameters",
    "positive": "the density is positive",
    "predictive is non-negative": "the last predictive density is not negative",
    "telescopes": "the factor that telescopes is positive at each position",
    "tilt": "the weight, the tilt and the scale of the Laplace exponent are not negative",
    "parameters project": "the projected parameters lie in their domains",
    "values project": "the merged values lie in their domains",
    "update stays in its domain": "the updated hyperparameters lie in their domains",
    "map lands": "each map lands in its target",
    "a value fits": "a value of each parameter lies in its domain at every size",
    "arguments in their domains": "the arguments lie in the wider family's domains",
}
_PURPOSES = {
    "predictive mass": "Hold the earlier coordinates fixed, and integrate the predictive density of the last.",
    "mass of arrays": "Integrate over each whole vector and matrix in turn, holding the remaining variables fixed.",
    "blocks of arrays": "Write the density as the law of each vector and matrix given the remaining ones, and delete "
    "the last coordinate. What is left of a normal or a Wishart matrix has a law of the same kind, with that part of "
    "the parameters. An inverse Wishart matrix also stays one, and loses a degree of freedom.",
    "all observations": "Add the log likelihoods of {n} observations to the log of the prior, and subtract the log of "
    "the prior at the new values. Those lie in their domains. Write each quadratic form as a trace, and multiply "
    "it out.",
    "linear form": "Write the density as a normal density, times a function of one linear form.",
    "mean of a form": "The linear form is normal too, so the mass is the mean of that function: one integral.",
    "components": "Write the density as a sum of components, one for each coordinate.",
    "mixture mass": "Integrate the components one at a time, and add up their masses.",
    "mirror image": "A density has the same mass as its mirror image, so take the mean of the two.",
    "one link": "Multiply one transition by the message from the later data. The product is a new transition, times "
    "a message to the state before.",
    "mass of a product": "So, by Tonelli's theorem, the coordinates are integrated one at a time.",
    "factorisation": "Write the formula by way of a sum over the coordinates.",
    "mass by one sum": "The density depends on the coordinates through one sum. Find that sum's weight from its "
    "Laplace transform, one coordinate at a time, and integrate over its value.",
    "inside the hull": "Check that the prior's centre lies inside the convex hull of the statistic's values.",
    "finite support": "The support is finite and not empty, so the mass is finite and positive.",
    "one more observation": "For the induction on {n}, compare updating on {n} observations and then on one more with "
    "updating on all at once.",
    "claimed update": "Compare the claimed update with the one that was derived.",
    "instance": "The density is that of a wider family at particular arguments, or is bounded by it.",
    "step is independent": "What one step adds to the density is free of the part of the parameter that it keeps.",
    "one law": "The two paths lead to hyperparameters that give the same law.",
    "distribution function": "Check that the base is a distribution function: its slope is not negative.",
    "the ways to add an item": "Add this up over the blocks, with the term in which the item opens a new block, and "
    "compare with the density before.",
    "small jumps add up": "The small atoms have a finite total if their weight is integrable against the intensity.",
    "Laplace exponent": "Find a Lévy density whose Laplace exponent is that of the last block. To check it, integrate "
    "it against one minus an exponential, which is itself written as an integral.",
    "finitely many atoms are seen": "An observation counts finitely many atoms, if their mean number is finite. "
    "That mean is the integral of the Lévy density times the chance of a count other than 0.",
    "unseen atoms": "Each observation thins the atoms that it does not count. Compare the thinned intensity "
    "with the prior's at the updated hyperparameters.",
    "seen atoms": "The weight of an atom that has been seen has the same law at the smaller size.",
    "predictive rule": "Integrate the next observation's likelihood against the laws of the seen and unseen atoms.",
    "marginal": "At each point of the coarser index, add up the density over the points that project to it.",
    "positive definite": "Check that the covariance function is positive definite.",
    "mean measure": "Check that the mean of each block is a fixed multiple of the base measure.",
    "order of merging": "Merge two blocks in either order, and three in either grouping.",
    "censored update commutes": "Let no observation see the last coordinate. Update and delete it, in either order.",
    "Hölder continuity": "Check that the mean and the covariance are locally Hölder continuous.",
    "paths agree": "Follow the two paths from any point.",
    "statistic projects": "Compute the statistic of the projected observation, and project the statistic.",
    "new atoms by count": "For one count, integrate its chance against the intensity of the unseen atoms.",
    "likelihood of a jump": "By Bayes' rule, the law of an atom's weight is the Lévy density times the chances of its "
    "counts. As a function of the weight, each such chance is proportional to the powers in the formula above.",
    "nothing is counted when not at risk": "Check that an observation counts no atom where it is not at risk.",
    "independent beta splits": "Compare the density with a product of beta densities, one for each node.",
    "the chances of one choice": "Among any items, add up the chances of being the one that is chosen.",
    "a further item": "With one item more, an old item is the first of the old ones to be chosen in two ways: at once, "
    "or after the new one. Add the two chances, and compare with its chance when the new item is not there.",
    "mass of the determinant": "Integrate the diagonal out of the Wishart law's normalizing integral. This shows that, "
    "over the correlation matrices, a power of the determinant has the mass of a multivariate gamma function divided "
    "by one gamma function for each row. Their argument is the power plus half of one more than the size, and the "
    "power must exceed −1. Multiply that mass by the density's other factors.",
    "the mass stays the same": "For an induction on the size, compare that mass with the one a step coarser. All but "
    "one factor of each product cancel.",
    "the exponent rises by a half": "Integrating out a row and its column raises the power of the determinant by 1/2. "
    "Compare that with the power at the smaller size.",
    "the density shrinks": "A further coordinate multiplies the density by a factor of at most 1, so the mass is at "
    "most that at size 1.",
    "quadratic form": "Write the density as a function of one quadratic form.",
    "statistic inverts": "The observation is a function of its statistic, and so is every function of it.",
}
_FORMS = {  # the laws that each criterion is for
    "square-summable": "normal laws, and to laws with independent coordinates",
    "finitely many": "laws with independent coordinates",
    "continuous": "normal laws",
    "countably additive": "Dirichlet laws, and to laws with independent blocks",
}
_TOLD_IN_FULL = (
    "delete", "merge", "one observation", "update commutes", "an item joins a block", "mass", "form of the density",
    "series",
)  # fmt: skip


def has_lesson(lemma: str) -> bool:
    return lemma in (*_TOLD_IN_FULL, *_PURPOSES, *CHECKS) or lemma.startswith("factorisation")


def opening(theorem: Argument, role: str, name: str, read: Reading) -> Item:
    spec, show, rule = theorem.spec, read.show.but(block=False), theorem.rule
    if name in ("delete", "merge") and role in spec.laws:
        law = spec.laws[role]
        if form_of(law).has_density and any(spec[drawn].shape != "scalar" for drawn in law.drawn):
            induction = next(rule.parts(Induction), None)
            return _step(spec, role, name, show, (induction.changes if induction else None) or {})
        return [say("{}{}", _one_step(show), _without_an_integral(spec, role, name))]
    if name == "form of the density" and (pullback := theorem.statement.pullback):
        return [say("The criterion applies to {}. This density is of that kind.", _FORMS[pullback.space])]
    if name == "series":
        return [*what_is_summed(theorem, read)]
    if name == "positive" and system_of(spec).groups_items and theorem.claim.endswith("normalized"):
        words = "At each size there are only finitely many partitions, and the formula is positive for each."
        return [say("{} Its sum over them is therefore finite and positive.", words)]
    if name == "one observation" and (update := _update_of(theorem)):
        return _one_observation(show, update, likelihood_constant(theorem))
    if name == "one observation":
        return [say("Take one observation, and compare prior times likelihood with the prior at the new values.")]
    if name == "update commutes":
        words = "{}Update and then project, or project the data and the hyperparameters and then update.{}"
        kept = " Among the new values, the last block is the merged one." * system_of(spec).merges
        return [say(words, _one_step(show), kept)]
    if isinstance(rule, GivenRecursion) and name in ("an item joins a block", "the ways to add an item"):
        return _by_recursion(show, rule.join, name == "an item joins a block")
    if name == "an item joins a block" and (join := next((seating.join for seating in rule.parts(Seating)), None)):
        words = "When the next item joins block {}, the probability is multiplied by"
        return [say(words, show.indices[0]), Formula(show.tidy(join))]
    if name == "the ways to add an item" and (seating := next(rule.parts(Seating), None)) and seating.join:
        return _ways_to_add(show, seating.join, seating.factor if spec.laws[role].normalize else t.ONE)
    if name == "mass":
        fixed = system_of(spec).indexed and not read.symbolic and not spec.listing
        if fixed and system_of(spec).groups_items and read.size == t.ONE:
            return [say("Take a single item, alone in its block.")]
        return [
            say("Take {}.", read.show(equation(t.SIZE, read.size)))
            if fixed
            else say("{} the density.", "Add up" if role in spec.laws and _verb(spec, role) == "sum" else "Integrate")
        ]
    if name == "factorisation" and (product := next(rule.parts(Product), None) or next(rule.parts(Masked), None)):
        whole = t.mul(product.outside, t.fold("prod", product.each))
        return [say("The density is a product over the coordinates:"), Formula(show.tidy(whole))]
    if name.startswith("factorisation") and theorem.statement.statistic is not None:
        return _factorisation(show, theorem.statement.statistic)
    words = _PURPOSES.get(name) or sentence(f"check that {CHECKS[name]}" if name in CHECKS else name)
    return [say(words.replace("{n}", "{}"), *[show.count] * words.count("{n}"))]


def _without_an_integral(spec: Spec, role: str, how: str) -> str:
    """What one step does to a law that has no density, or that draws nothing which the step touches."""
    form, compare = form_of(spec.laws[role]), "with the model's own at the smaller size."
    if form.has_density:
        return f"That leaves what is drawn as it is, so compare its density {compare}"
    if not form.transform:
        effect = "The two blocks' Lévy densities then add." if how == "merge" else "The other blocks keep their atoms."
        return f"{effect} Compare each block's Lévy density {compare}"
    effect = "the two blocks have the same argument" if how == "merge" else "the last argument is 0"
    return f"The transform of what is left is the whole transform where {effect}. Compare that {compare}"


def _update_of(theorem: Argument) -> Update | None:
    """The update that a proof works with, in the model's own terms where it was reduced to a wider model."""
    if isinstance(theorem.rule, Masked) or theorem.claim == "update.any_covariance" or theorem.spec.listing:
        return None
    own = theorem.statement.update or (theorem.spec.update if isinstance(theorem.rule, Widened) else None)
    return own or next((rule.update for rule in theorem.rule.parts(Conjugate) if not is_enumerated(theorem.spec)), None)


def _one_step(show: Notation) -> list[Inline]:
    system = system_of(show.spec)
    if not (system.indexed and system.coordinates):
        return []
    step = system.last_coordinate_step or last_step(show.spec)
    return [f"Take one step of projection, with {step}. "]


def _step(spec: Spec, role: str, how: str, show: Notation, changes: Mapping[str, Term]) -> Item:
    """The integral that gives the marginal."""
    last, before = t.SIZE, t.add(t.SIZE, t.MINUS_ONE)
    drawn, parameters = ([spec[name] for name in names] for names in (spec.laws[role].drawn, spec.parameters(role)))
    arrays = [variable for variable in drawn if variable.shape != "scalar"]
    touched = series([show(t.at(variable.name, last)) for variable in arrays])
    if how == "merge":
        vectors = [v for v in (*arrays, *parameters) if v.shape == "vector" and v.name not in changes]
        unions = [show(equation(t.copy("merged", v.term), _merged(v, before, last))) for v in vectors]
        item: Item = (
            [say("{}A bar marks the merged block:", _one_step(show)), Formula(listed(*unions))] if unions else []
        )
        goal = "Hold the merged {} and the other blocks fixed, and {} over the ways to split it."
        item.append(say(goal, series([("name", v.name) for v in arrays]), _verb(spec, role)))
    elif any(variable.shape == "matrix" for variable in arrays):
        words = "{}Integrate over the last row and column, with the Schur complement {} in place of the corner entry."
        item = [say(words, _one_step(show), show(t.sym("s")))]
    else:
        item = [
            say("{}Hold the others fixed, and {} over {}.", _one_step(show), _verb(spec, role), touched or "nothing")
        ]
    if changes:
        rules = [
            show.tidy(rel(("name", name), "->", term)) for name, term in changes.items() if spec[name].shape != "matrix"
        ]
        item.append(say("For this induction the coarser density takes other parameters{}", ":" if rules else "."))
        item += map(Formula, rules)
    if how == "delete" and t.contains(spec.laws[role].density, "matrix", "diag", *MATRICES):
        kept = equation(show.letter("block", "I", "A"), listed(t.ONE, DOTS, before, brackets="{}"))
        words = (
            "Let the subscript {} pick the coordinates that are kept, and write each matrix in blocks. Its inverse "
            "and determinant then follow from the Schur complement."
        )
        item.append(say(words, show(kept)))
    return item


def _merged(variable: Variable, first: Term, second: Term) -> Term:
    return t.replace(variable.merge, {LEFT: t.at(variable.name, first), RIGHT: t.at(variable.name, second)})


def _verb(spec: Spec, role: str) -> str:
    return "sum" if all(spec[name].domain.discrete for name in spec.laws[role].drawn) else "integrate"


def new_values(show: Notation, update: Update) -> list[Display]:
    """The update, as an equation for each primed hyperparameter."""
    return [show.rule(name, update[name]) for name in show.spec.in_order(update)]


def _one_observation(show: Notation, update: Update, constant: Term | None) -> Item:
    spec = show.spec
    latent = set(spec.laws["prior"].drawn)
    prior, likelihood = (kernel_of(spec.laws[role].density, spec.carriers(latent)) for role in ("prior", "likelihood"))
    parameter = series([("name", name) for name in spec.laws["prior"].drawn])
    joint = ("mul", law_of(show, "prior"), law_of(show, "likelihood"))
    if spec.laws["likelihood"].normalize:
        likelihood = t.mul(t.power(as_term(constant_of(show, "likelihood")), t.MINUS_ONE), likelihood)
    defined = constant and show.tidy(equation(constant_of(show, "likelihood"), constant))
    where: Item = [say("where the likelihood's normalizing constant is"), Formula(defined)] if defined else []
    after = law_of(show, "prior", {name: primed_name(name) for name in update})
    return [
        say("Take one observation. As a function of {}, prior times likelihood is", parameter),
        Formula(rel(joint, "prop", show.tidy(t.mul(prior, likelihood)))),
        *where,
        say("Compare this with the prior at the new values"),
        *map(Formula, new_values(show, {name: t.for_one(rule) for name, rule in update.items()})),
        say("which is"),
        Formula(rel(after, "prop", show.tidy(primed(prior, update)))),
    ]


def _factorisation(show: Notation, components: Sequence[Component]) -> Item:
    data = set(show.spec.laws["likelihood"].drawn)
    own = [_as_the_model_has_it(show.spec, component) for component in observed(show.spec, components)]
    products = [(t.mul(c.weight, c.value), c.start) for c in own]
    pairing = t.add(*(t.fold("sum", term, t.num(start)) if start else term for term, start in products))
    at_the_start = {t.at_index(each.value, t.ONE) for each in own if t.has_index(each.value)}  # which adds nothing
    values = list(dict.fromkeys(show.tidy(each.value) for each in own if each.value not in at_the_start))
    each: list[Inline] = (
        [". It has entries for each ", show.indices[0]]
        if any(t.has_index(component.value) for component in own)
        else []
    )
    statistic = call(show.letter("statistic", "S", "U"), *(("name", name) for name in show.spec.in_order(data)))
    return [
        say("The data and the parameter meet in the likelihood only through the factor"),
        *routine("The factor", show(t.exp(simplified(show.spec, pairing)))),
        say(
            "By the factorisation theorem, the sum of the following statistic over the observations is sufficient{}:",
            each,
        ),
        Formula(equation(statistic, listed(*values, brackets="()" * (len(values) > 1)))),
        say(
            "To check it, divide the likelihood by that factor and by any part that has the parameter but no data. "
            "Then compare two values of the parameter."
        ),
    ]


def _as_the_model_has_it(spec: Spec, component: Component) -> Component:
    """Without a numerical factor or shift, and counting the same event as the likelihood does. It is as sufficient."""
    parts = {part: c for part, c in summands(simplified(spec, component.value)).items() if part != t.ONE}
    if len(parts) != 1:
        return component
    ((value, scale),) = parts.items()
    opposite = simplified(spec, t.sub(t.ONE, value))
    written = t.walk(simplified(spec, spec.laws["likelihood"].density))
    if t.tag(opposite) == "ne" and opposite in written and value not in written:
        value, scale = opposite, -scale
    return Component(t.mul(t.num(scale), component.weight), value, component.start)


def _by_recursion(show: Notation, join: Term, joins: bool) -> Item:
    """One of the two ways to add an item, under a law with an unknown factor."""
    function = unknown_function(show.spec.laws["family"])
    assert function is not None
    if joins:
        words = "When the next item joins block {}, {} becomes {}, and the other factors are multiplied by"
        return [say(words, show.indices[0], show(function.now), show(function.joined)), Formula(show.tidy(join))]
    words = (
        "When it opens a new block, {} becomes {}, and the product gains that block's factor. Add up all the ways to "
        "add the item. By the recursion that is assumed, that gives the probability before it came."
    )
    return [say(words, show(function.now), show(function.opened))]


def _ways_to_add(show: Notation, join: Term, factor: Term | None) -> Item:
    """The lemma shows that the factors add up, and so it gives that of a new block as the rest."""
    whole, joining = factor or t.ONE, t.fold("sum", join)
    try:
        opens = reduced(show.spec, t.sub(whole, joining), Layout(1, 0))  # with one block in view, since there is one
    except FAILURES:
        return [say(_PURPOSES["the ways to add an item"])]
    return [
        say("When it opens a new block, the probability is multiplied by"),
        Formula(show.tidy(opens)),
        say("These are all the ways to add the item, and their factors add up:"),
        Formula(equation(("add", listed(show.tidy(joining), brackets="()"), show.tidy(opens)), show.tidy(whole))),
    ]
