"""Uniform observations under a Pareto bound, whose support uses the latent bound."""

from sympy import Interval, Piecewise, oo

from workbench import Conditional, Family, Joint, Plate, Positive, scalar

N = Plate("N")
n = N.i
a = scalar("a", Positive)
top = scalar("top", Interval.open(1, oo))
x = N.vector("x", Interval.open(0, top))
inside = N.prod(Piecewise((1, x[n] < top), (0, True)))
model = Joint(
    Family(top, a / top ** (a + 1)),
    Family(x, N.prod(1 / top)),
    observed=[x],
    claims={
        "bound": Conditional(top, inside / top ** (a + 1 + N.size), normalize=True),
        "bound_ignoring_the_support": Conditional(top, 1 / top ** (a + 1 + N.size), normalize=True),
    },
)

# --- expected ---
expect = {
    "joint.normalized": True,
    "conditional.top": True,
    "claim.bound": True,
    "claim.bound_ignoring_the_support": False,
}
