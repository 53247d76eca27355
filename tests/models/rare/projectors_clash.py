"""Every projection flips a bit, so two steps differ from one."""

from workbench import Family, System

D = System(range(3), lambda _: (0, 1), lambda bit, fine, coarse: 1 - bit)
x = D.point("x")
model = Family(x, D.table(x, lambda *_: 0.5))
