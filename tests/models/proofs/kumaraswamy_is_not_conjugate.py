"""Binary features under Kumaraswamy priors."""

from workbench import Binary, Family, Model, Positive, Subsets, Unit

D = Subsets()
i = D.i
x = D.vector("x", Binary)
p = D.vector("p", Unit)
a = D.vector("a", Positive)
b = D.vector("b", Positive)
model = Model(
    Family(x, D.prod(p[i] ** x[i] * (1 - p[i]) ** (1 - x[i]))),
    Family(p, D.prod(a[i] * b[i] * p[i] ** (a[i] - 1) * (1 - p[i] ** a[i]) ** (b[i] - 1))),
)

# --- expected ---
expect = {
    "likelihood.normalized": True,
    "likelihood.projective": True,
    "prior.normalized": True,
    "prior.projective": True,
    "update.conjugate": False,
}
