"""A Dirichlet process mixture of normal vectors, each with its own mean and covariance."""

from workbench import Mixture

model = Mixture("chinese_restaurant", "normal_inverse_wishart")
