"""A Pitman-Yor mixture of normal vectors, each with its own mean and covariance."""

from workbench import Mixture

model = Mixture("pitman_yor", "normal_inverse_wishart")
