"""A discrete Weibull law, whose sum telescopes."""

from workbench import Count, Family, Unit, scalar

k, q = scalar("k", Count), scalar("q", Unit)

model = Family(k, q ** (k**2) - q ** ((k + 1) ** 2))
