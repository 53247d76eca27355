"""From the proved conditionals of a joint model to a sampler that Numba compiles: plan, rewrite, and write."""
