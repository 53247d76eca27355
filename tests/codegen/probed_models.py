"""Every model that gets a module, and the regions in which the tests and benchmarks/probes.py probe it."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from models.zoo import ZOO
from models.zoo.parts import CLAIMS

from workbench.codegen import module_source
from workbench.codegen.lower.array_layouts import uncoded
from workbench.codegen.verify.derived_probes import DerivedProbing
from workbench.codegen.verify.hard_points import Region
from workbench.codegen.verify.module_audit import as_audited, loaded, probes_at, probes_of_summaries
from workbench.codegen.verify.module_calls import Calls
from workbench.codegen.verify.probing import draw_sample
from workbench.codegen.verify.sampler_probes import of_samplers
from workbench.finding import BUNDLED, model_files
from workbench.language.loading import load
from workbench.theory.derivation import derive

ROOT = Path(__file__).parents[2]
FILES = [*model_files(ROOT / "tests/models/cases"), *model_files(ROOT / "tests/models/systems")]
CASES = [path for path in FILES if '"update.conjugate": True' in path.read_text()]


def _has_a_plain_module(path):
    """Samplers, and the modules of models with arrays, have tests of their own."""
    module = ROOT / "generated" / path.name
    return module.exists() and not any(mark in module.read_bytes() for mark in (b"\nSAMPLER =", b"\n_SUMS ="))


MODELS = {
    **{f"bundled/{path.stem}": partial(load, path) for path in model_files(BUNDLED) if _has_a_plain_module(path)},
    **{f"cases/{path.stem}": partial(load, path) for path in CASES},
    **{f"zoo/{name}": build for name, build in ZOO.items()},
}
# None of these is a region of the audit.
REGIONS = [
    Region(scales=(-3, 3), weights=(0, 2)),
    Region(scales=(2, 6), weights=(0, 4), shared=True, typical=True),
    Region(scales=(9, 12), shared=True, typical=True),
    Region(scales=(15, 18), weights=(0, 1), shared=True, typical=True),
    Region(scales=(-2, 8), weights=(4, 11), typical=True),
    Region(scales=(-14, -8), weights=(0, 3)),
    Region(scales=(3, 12), weights=(0, 6)),
    Region(scales=(-20, 20)),
    Region(scales=(-9, 0), weights=(-10, 8), uneven=True),
    Region(scales=(-2, 2), weights=(-3, 12), uneven=True),
]


def spec_and_source(name):
    """The model's completed spec, and its module before any audit; or None if it gets no module."""
    model = MODELS[name]()
    if uncoded(model.spec):
        return None
    claims = CLAIMS | dict.fromkeys(getattr(model, "refutes", ()), "refuted")
    if name.startswith("zoo/"):
        return model.spec, module_source(model.spec, claims=claims)
    derived = derive(model)
    return as_audited(derived), module_source(derived.spec, claims=claims, recursion=derived.recursion)


def probes_of(spec, source, rng, rounds):
    calls = Calls(spec, loaded(source))
    with np.errstate(all="ignore"):
        for number, region in enumerate(REGIONS):
            for turn in range(rounds):
                if sample := draw_sample(calls, region, rng, count=4 * (1 + 2 * turn)):
                    is_first = number == turn == 0
                    yield from probes_at(calls, replace(sample, masses_work=200_000 * (turn == 0 and number < 2)))
                    yield from of_samplers(calls, sample, rng.getrandbits(32)) if is_first else ()
                    yield from DerivedProbing(calls, sample).of_derived_functions() if is_first else ()
            yield from probes_of_summaries(calls, region, rng, rng.choice([1e-9, 0.025, 0.5, 0.999]))
