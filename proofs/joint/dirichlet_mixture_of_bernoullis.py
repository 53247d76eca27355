"""A Dirichlet process mixture of Bernoulli laws."""

from workbench import Mixture

model = Mixture("chinese_restaurant", "bernoulli_beta")
