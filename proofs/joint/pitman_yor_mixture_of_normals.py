"""A Pitman-Yor mixture of normals, each with its own mean and variance."""

from workbench import Mixture

model = Mixture("pitman_yor", "normal_inverse_gamma")
