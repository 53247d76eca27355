import sympy as sp

from workbench import Family, Prefixes


def test_the_floor_of_an_earlier_real_coordinate_is_kept():
    D = Prefixes()
    x = D.vector("x", lambda x: sp.Interval.open(sp.floor(x[D.i - 1]), sp.oo), initial=0)
    assert Family(x, D.prod(sp.exp(-x[D.i]))).spec["x"].domain.low[0] == "floor"
