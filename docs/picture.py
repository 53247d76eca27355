"""Draw the README's picture: both sides of the witness against white noise whose standard deviations add."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import norm

SIDES = [
    ("the sum of two blocks, each with s = 1", np.sqrt(2), {"color": "#1f5fa8"}),
    ("the model's formula for their union, s = 2", 2, {"color": "#b3261e", "linestyle": "--"}),
]

figure = Figure(figsize=(6.4, 2.7), layout="constrained")
axes, x = figure.subplots(), np.linspace(-6, 6, 121)
for label, deviation, style in SIDES:
    at_witness = norm.pdf(1, scale=deviation)
    axes.plot(x, norm.pdf(x, scale=deviation), label=label, **style)
    axes.plot(1, at_witness, "o", color=style["color"])
    axes.annotate(f"{at_witness:.3f}", (1, at_witness), (1.9, at_witness), color=style["color"], va="center")
axes.set(xlabel="x", ylabel="density", ylim=(0, 0.39))
axes.spines[["top", "right"]].set_visible(False)
axes.legend(frameon=False, loc="upper left")
figure.savefig(Path(__file__).with_name("witness.png"), dpi=110)
