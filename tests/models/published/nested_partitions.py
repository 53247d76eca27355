"""Tables grouped into dishes: a partition of the blocks of a partition (Teh, 2006)."""

from sympy import gamma

from workbench import Family, Joint, Marginal, Plate, Positive, Seating, scalar

N = Plate("N")
z = N.partition("z")
T = z.blocks
dish = T.partition("dish")
a, g = scalar("a", Positive), scalar("g", Positive)


def crp(P, v, c):
    return gamma(c) / gamma(c + P.size) * v.blocks.prod(c * gamma(v.sizes[v.blocks.i]))


model = Joint(
    Family(z, crp(N, z, a)),
    Family(dish, crp(T, dish, g)),
    claims={
        "table": Seating(dish, lambda r, b: dish.sizes[b], lambda r: g),
        "table_by_the_lower_level": Seating(dish, lambda r, b: dish.sizes[b], lambda r: a),
        "customers": Marginal([dish], crp(N, z, a)),
        "item": Seating(z, lambda r, b: z.sizes[b], lambda r: a, without=[dish]),
    },
)

# --- expected ---
expect = {
    "joint.normalized": True,
    "conditional.dish": True,
    "claim.table": True,
    "claim.customers": True,
    "claim.item": True,
    "claim.table_by_the_lower_level": False,
}
