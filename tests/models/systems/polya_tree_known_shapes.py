"""A Polya tree whose splits have one weight for both children, without its constant."""

from workbench import Family, Positive, Trees, Unit

D = Trees()
i = D.i
theta, a = D.vector("theta", Unit), D.vector("a", Positive)

model = Family(theta, D.prod((theta[i] * (1 - theta[i])) ** (a[i] - 1)), normalize=True)
expect = {"family.normalized": True, "family.projective": True}
