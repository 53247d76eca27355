"""The LKJ law of a correlation matrix (Lewandowski, Kurowicka and Joe, 2009)."""

from workbench import LKJ, Correlation, Family, Positive, Subsets, scalar

D = Subsets()
R, eta = D.matrix("R", Correlation), scalar("eta", Positive)

model = Family(R, LKJ(R, eta))
refutes = ["family.projective"]
