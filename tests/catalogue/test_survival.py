"""The discrete beta process tends to the Kaplan-Meier curve as its concentration vanishes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from workbench.generated import beta_hazards

GEHAN = Path(__file__).parents[3] / "shared" / "data" / "gehan.csv"


def survival(time, died):
    """The posterior mean at steps 1, 2, ..."""
    steps, time, died = np.arange(1, time.max() + 1), time[:, None], died[:, None]
    posterior = beta_hazards.update(~died | (steps < time), watched=died | (steps <= time), a=1e-12, b=1e-12)
    return np.cumprod(1 - beta_hazards.mean(**posterior._asdict()).hazard)


def test_simulated_times_give_the_product_limit_estimate():
    rng = np.random.default_rng(0)
    time, died = rng.geometric(0.2, 60), rng.random(60) < 0.6
    expected = stats.ecdf(stats.CensoredData.right_censored(time, ~died)).sf.evaluate(np.arange(1, time.max() + 1))
    np.testing.assert_allclose(survival(time, died), expected, atol=1e-9)


@pytest.mark.skipif(not GEHAN.is_file(), reason="the public data sets are not beside the checkout")
def test_gehan_remission_times():
    arm = pd.read_csv(GEHAN).query("treat == '6-MP'")
    curve = survival(arm.time.to_numpy(), arm.cens.to_numpy() == 1)
    expected = {6: 0.8571, 7: 0.8067, 10: 0.7529, 13: 0.6902, 16: 0.6275, 22: 0.5378, 23: 0.4482}
    assert {week: round(curve[week - 1], 4) for week in expected} == expected
