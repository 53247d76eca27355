"""Only a*c matters, so an update that rescales c by the size gives two hyperparameters with one law."""

from sympy import beta

from workbench import Binary, Family, Model, Positive, Sample, Subsets, Unit, scalar

D, data = Subsets(), Sample()
i = D.i
x, p, a, b = D.vector("x", Binary), D.vector("p", Unit), D.vector("a", Positive), D.vector("b", Positive)
c = scalar("c", Positive)
model = Model(
    Family(x, D.prod(p[i] ** x[i] * (1 - p[i]) ** (1 - x[i]))),
    Family(p, D.prod(p[i] ** (a[i] * c - 1) * (1 - p[i]) ** (b[i] - 1) / beta(a[i] * c, b[i]))),
    {
        c: c * D.size**data.size,
        a[i]: (a[i] * c + data.sum(x[i])) / (c * D.size**data.size),
        b[i]: b[i] + data.sum(1 - x[i]),
    },
)
