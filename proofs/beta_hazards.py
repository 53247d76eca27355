"""Beta hazards for censored survival times.

Hjort's discrete beta process gives each step an independent beta hazard. The vector `watched` is 1 until the subject
is censored, and `alive` is 1 until a death is seen, which needs a watched step.
"""

from sympy import Min, Range

from workbench import Beta, Binary, Family, Model, Positive, Prefixes, Unit

D = Prefixes()
i = D.i
watched = D.vector("watched", Binary)
alive = D.vector("alive", lambda alive: Range((1 - watched[i]) * alive[i - 1], Min(alive[i - 1], 1) + 1), initial=1)
hazard, a, b = D.vector("hazard", Unit), D.vector("a", Positive), D.vector("b", Positive)

step = hazard[i] ** (alive[i - 1] - alive[i]) * (1 - hazard[i]) ** (watched[i] * alive[i])
model = Model(Family(alive, D.prod(step)), Family(hazard, Beta(hazard, a, b)))
