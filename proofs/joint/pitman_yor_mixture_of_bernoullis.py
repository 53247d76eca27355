"""A Pitman-Yor mixture of Bernoulli laws."""

from workbench import Mixture

model = Mixture("pitman_yor", "bernoulli_beta")
