"""A flat prior on a location, which has no mass."""

from workbench import Conditional, Exchangeable, Family, Joint, Normal, Plate, Real, scalar

N = Plate("N")
n = N.i
mu, x = scalar("mu", Real), N.vector("x", Real)
model = Joint(
    Family(mu, 1),
    Family(x, N.prod(Normal(x[n], mu, variance=1))),
    observed=[x],
    claims={
        "location": Conditional(mu, Normal(mu, N.sum(x[n]) / N.size, variance=1 / N.size)),
        "order": Exchangeable(x, without=[mu]),
    },
)

# --- expected ---
expect = {"joint.normalized": False, "conditional.mu": True, "claim.location": True, "claim.order": True}
