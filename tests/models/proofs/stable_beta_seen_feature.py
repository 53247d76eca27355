"""The weight of a feature of the stable beta process, given that one of n customers has it."""

from workbench import Family, Positive, Unit, scalar

x, s = scalar("x", Unit), scalar("s", Unit)
c, n = scalar("c", Positive), scalar("n", Positive)
model = Family(x, x ** (-1 - s) * (1 - x) ** (c + s - 1) * (1 - (1 - x) ** n), normalize=True)

# --- expected ---
# Two beta integrals, continued to the order -s.
expect = {"family.normalized": True}
