"""A Dirichlet process mixture of Poisson laws."""

from workbench import Mixture

model = Mixture("chinese_restaurant", "poisson_gamma")
