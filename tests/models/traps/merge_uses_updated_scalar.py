"""The update leaves `a` alone, but changes the scalar by which its blocks merge."""

from sympy import exp

from workbench import Family, Model, Partitions, Positive, Sample, scalar

D = Partitions()
i = D.i
b = scalar("b", Positive)
a = D.vector("a", Positive, merge=lambda u, v: u + v + b)
rate = scalar("rate", Positive)
theta = D.vector("theta", Positive)
x = scalar("x", Positive)
data = Sample()

model = Model(
    likelihood=Family(x, exp(-rate * x)),
    prior=Family((rate, theta), exp(-b * rate) * D.prod(exp(-a[i] * theta[i])), normalize=True),
    update={b: b + data.sum(x)},
)

# --- expected ---
expect = {"update.projective": False}
