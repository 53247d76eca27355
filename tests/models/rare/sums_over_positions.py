"""Fair coins along an ordered plate, and a change point."""

from sympy import Piecewise, Rational

from workbench import Binary, Expectation, Family, Joint, Plate, scalar

T = Plate("T", ordered=True)
t = T.i
x, change = T.vector("x", Binary), scalar("change", T)
model = Joint(
    Family(change, 1 / T.size),
    Family(x, T.prod(Rational(1, 2))),
    claims={
        "positions": Expectation(T.sum(t * x[t]), T.size * (T.size + 1) / 4),
        "before": Expectation(T.sum(Piecewise((1, t <= change), (0, True))), (T.size + 1) / 2),
    },
)
