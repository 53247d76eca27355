"""Rankings by a logit choice at each place, with one covariate for each item."""

from sympy import exp

from workbench import Family, Rankings, Real, scalar

D = Rankings()
r, x, slope = D.ranking("r"), D.vector("x", Real), scalar("slope", Real)

model = Family(r, D.prod(exp(slope * x[D.i])) / D.prod(D.sum(exp(slope * x[D.item(r)]), start=D.i)))

# --- expected ---
# It is the Plackett-Luce law with the worths exp(slope*x[i]).
expect = {"family.normalized": True, "family.projective": True}
