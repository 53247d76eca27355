"""Pólya's urn.

Draw by draw, each colour comes up in proportion to its balls so far.
"""

from workbench import Binary, Family, Positive, Prefixes, scalar

D = Prefixes()
i = D.i
x, red, black = D.vector("x", Binary), scalar("red", Positive), scalar("black", Positive)

chance = (red + D.sum(x[i], stop=i - 1)) / (red + black + i - 1)
model = Family(x, D.prod(x[i] * chance + (1 - x[i]) * (1 - chance)))
