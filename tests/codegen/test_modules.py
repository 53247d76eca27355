"""Every model of the zoo against its symbolic formulas, and against the laws that any module obeys."""

import pytest
from codegen import laws
from models.zoo import ZOO, module_of

COMMUTING = ["dirichlet", "multinomial", "gamma_poisson", "features", "awkward_names", "cayley", "survivors"]
COMMUTING += ["gaussian_sequence", "polya_tree", "graph_by_pairs", "censored_lives"]
WITHOUT_MARGINALS = ["gamma_shape_and_rate"]


def run(law, name, **options):
    law(ZOO[name]().spec, module_of(name), **options)


@pytest.mark.parametrize("name", ZOO)
@pytest.mark.parametrize("law", [laws.formulas_agree, laws.batch_stream_and_shards_agree, laws.weights_are_repeats])
def test_numbers(law, name):
    run(law, name)


@pytest.mark.parametrize("name", COMMUTING)
def test_projection_commutes_with_updating(name):
    run(laws.projection_commutes, name)


@pytest.mark.parametrize("name", ZOO)
def test_samplers_fit_their_densities(name):
    run(laws.samplers_fit, name, draws=60 if name in WITHOUT_MARGINALS else 3000)


@pytest.mark.parametrize("name", [name for name in ZOO if name not in WITHOUT_MARGINALS])
def test_summaries_fit_draws(name):
    run(laws.summaries_fit_draws, name)
