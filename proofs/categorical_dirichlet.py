"""Labels with a Dirichlet prior."""

from workbench import Categorical, Dirichlet, Family, Model, OneHot, Partitions, Positive, Simplex

D = Partitions()
x, p, a = D.vector("x", OneHot), D.vector("p", Simplex), D.vector("a", Positive)

model = Model(Family(x, Categorical(x, p)), Family(p, Dirichlet(p, a)))
