"""Two paths from A to C give |x| and x."""

from sympy import Abs, exp

from workbench import Diagram, Family, Positive, Real, scalar

x, y, z, w = scalar("x", Real), scalar("y", Positive), scalar("z", Real), scalar("w", Real)
model = Family(y, exp(-y))
d = Diagram("d").space("A", x).space("B", y).space("C", z).space("E", w)
d.map("A", "B", {y: x}).map("B", "C", {z: Abs(y)}).map("B", "E", {w: y}).map("E", "C", {z: w})
diagrams = [d]

# --- expected ---
# Truth: false. A -> B leaves B, and at x = -1 the path A-B-C gives 1 and the path A-B-E-C gives -1.
expect = {"diagram.d": False}
