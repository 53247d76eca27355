"""A Pitman-Yor mixture of Poisson laws."""

from workbench import Mixture

model = Mixture("pitman_yor", "poisson_gamma")
