"""A Dirichlet process mixture of normals, each with its own mean and variance."""

from workbench import Mixture

model = Mixture("chinese_restaurant", "normal_inverse_gamma")
