"""A gamma process whose every atom has Poisson counts with a background rate."""

from sympy import Interval, exp, factorial, oo

from workbench import Count, Family, Levy, Model, Partitions, Positive, scalar

D = Partitions()
G, a = D.vector("G", Interval(0, oo)), D.vector("a", Positive)
s, z, b, noise = scalar("s", Positive), scalar("z", Count), scalar("b", Positive), scalar("noise", Positive)

model = Model(Family(z, (s + noise) ** z * exp(-s - noise) / factorial(z)), Levy(G, s, a[D.i] * exp(-b * s) / s))

# --- expected ---
# The unseen atoms do stay in the family, but each of infinitely many is counted with a chance above 1 - exp(-noise).
expect = {"update.conjugate": False}
