"""For each joint model with a latent variable, the sizes of its plates and values small enough for an exact answer."""

TINY = {
    "bayesian_lasso": (
        {"N": 3, "P": 2},
        {"X": [[1, 0.5], [-1, -1], [0.3, 1]], "y": [1, -1.5, 0.2], "lam": 1.3, "a": 3, "b": 2},
    ),
    "beta_bernoulli_features": ({"N": 3, "K": 2}, {"alpha": 2.6}),
    "censored_lifetimes": ({"N": 3}, {"time": [0.5, 2, 1], "failed": [1, 0, 1], "dropout": 0.7, "a": 2, "b": 1.5}),
    "change_point": ({"T": 4}, {"y": [3, 2, 0, 1], "a": 2, "b": 1.2}),
    "concentration_step": ({"N": 4}, {"a": 2, "b": 1.5}),
    "crossed_effects": ({"R": 2, "C": 2}, {"y": [[1, 0], [0.4, -1.2]], "t_row": 1.5, "t_column": 0.8, "t_mu": 0.6}),
    "dirichlet_moments": ({"N": 3, "K": 3}, {"a": [1.2, 2, 3], "i": 0, "j": 1}),
    "dirichlet_process_blocks": ({"N": 4}, {"alpha": 1.4}),
    "dirichlet_process_mixture": ({"N": 3}, {"x": [-1, 0.2, 1.5], "alpha": 0.8, "k0": 0.7, "a0": 2, "b0": 1.1}),
    "ended_follow_up": ({"N": 3}, {"x": [1, 2, 0.5], "end": [1, 3, 2], "a": 2, "b": 1.5}),
    "gamma_mixtures": (
        {"N": 2, "M": 2},
        {"x": [0.3, 3], "y": [0, 3], "nu": 4, "sigma": 1.2, "r": 2, "mu": 0.5, "p": 0.4},
    ),
    "generalized_gamma_partition": ({"N": 4}, {"sigma": 0.4, "a": 1.3, "tau": 0.8}),
    "gnedin_partition": ({"N": 4}, {"g": 0.4}),
    "hidden_markov": ({"T": 4, "K": 2, "V": 2}, {"y": [0, 0, 1, 0], "a": 1.2, "emit": [[0.8, 0.2], [0.3, 0.7]]}),
    "hurdle_classes": ({"N": 3, "K": 2}, {"x": [0, 2, 0.5], "shape": 1.5, "a": 2.5, "b": 1.5}),
    "local_level": ({"T": 3}, {"y": [0.5, -1, 1], "h": 0.8, "c": 1.5, "a": 3, "b": 2}),
    "normal_hierarchy": ({"N": 5, "J": 2}, {"y": [1, 1.6, -0.4, 0.2, 0.9], "group": [0, 0, 1, 1, 0], "t": 0.8}),
    "normal_mixture": ({"N": 3, "K": 2}, {"x": [-1, 0.2, 1.5], "a": 1.3, "t": 0.7}),
    "pitman_yor_poissons": ({"N": 3}, {"x": [0, 1, 4], "sigma": 0.3, "theta": 0.8, "shape": 2, "scale": 0.9}),
    "pitman_yor_species": ({"N": 4}, {"sigma": 0.3, "theta": 0.8}),
    "poisson_factorisation": ({"U": 1, "M": 1, "K": 2}, {"y": [[3]], "a": 2, "b": 1.5}),
    "probit_augmentation": ({"N": 3, "P": 2}, {"X": [[1, 0.5], [1, -1], [0.3, 1]], "y": [1, 0, 1], "t": 1.2}),
    "pump_failures": ({"N": 2}, {"y": [1, 4], "hours": [1.5, 2], "c": 2, "d": 1.5}),
    "sparse_means": ({"J": 3}, {"y": [2, 0.1, -1], "a": 1.5, "b": 2, "v": 1.5}),
    "spike_and_slab": (
        {"J": 3, "N": 2},
        {"y": [[1.5, 2], [0.1, -0.3], [1, 0]], "slab": 1.5, "noise": 0.8, "a": 1.5, "b": 2},
    ),
    "stochastic_blocks": (
        {"N": 3, "K": 2},
        {"edge": [[1, 1, 0], [1, 0, 0], [0, 1, 0]], "p": [0.3, 0.7], "a": 1.2, "b": 1.4},
    ),
    "topics": (
        {"N": 4, "D": 2, "K": 2, "V": 2},
        {"document": [0, 0, 1, 1], "word": [0, 0, 1, 0], "alpha": 1.1, "beta": 1.2},
    ),
    "truncated_sticks": ({"N": 3, "K": 3}, {"x": [-1, 0.2, 1.5], "mu": [-1, 0, 1.2], "alpha": 1.6}),
    "unnormalized_child": ({"N": 2, "M": 2}, {"y": [1, 2], "a": 2, "b": 2}),
}

_COUNTS, _POSITIVE, _REAL = [0, 1, 5, 4], [0.2, 0.5, 3, 2.2], [-1, -0.6, 1.5, 2.4]
_VECTORS, _DEFINITE = [[-1, 0.3], [-0.6, 1], [1.5, -1], [2.4, 0.1]], [[1.2, 0.4], [0.4, 0.7]]
_AB = {"a": 2.5, "b": 1.3}

# For bundled pairs, four observations and the values of the pair's known variables and hyperparameters.
PAIRS = {
    "bernoulli_beta": ([0, 0, 1, 1], {"a": 0.4, "b": 0.3}),
    "binomial_beta": (_COUNTS, {"trials": 6, **_AB}),
    "poisson_gamma": (_COUNTS, _AB),
    "geometric_beta": ([1, 1, 9, 4], _AB),
    "negative_binomial_beta": (_COUNTS, {"r": 2, **_AB}),
    "exponential_gamma": (_POSITIVE, _AB),
    "gamma_known_shape": (_POSITIVE, {"shape": 2.5, **_AB}),
    "inverse_gamma_known_shape": (_POSITIVE, {"shape": 2.5, **_AB}),
    "weibull_known_shape": (_POSITIVE, {"shape": 1.5, **_AB}),
    "pareto_gamma": (_POSITIVE, {"least": 0.15, **_AB}),
    "normal_known_mean": (_REAL, {"mu": -0.7, **_AB}),
    "normal_known_variance": (_REAL, {"noise": 0.6, "m": 0.3, "v": 2}),
    "normal_known_precision": (_REAL, {"precision": 1.6, "m": 0.3, "tau": 0.5}),
    "normal_inverse_gamma": (_REAL, {"m": 0.3, "k": 0.4, **_AB}),
    "log_normal": (_POSITIVE, {"m": 0.3, "k": 0.4, **_AB}),
    "categorical_dirichlet": ([0, 0, 2, 1], {"a": [0.3, 0.5, 0.8]}),
    "multinomial_dirichlet": ([[3, 0, 0], [2, 1, 0], [0, 1, 2], [0, 0, 3]], {"trials": 3, "a": [0.6, 1, 1.5]}),
    "gaussian_sequence": (_VECTORS, {"m": [0.3, 0], "v": [2, 1.5]}),
    "normal_inverse_wishart": (_VECTORS, {"m": [0.3, 0], "k": 0.4, "delta": 3, "Psi": _DEFINITE}),
    "multivariate_normal_known_mean": (_VECTORS, {"mu": [0.3, 0], "delta": 3, "Psi": _DEFINITE}),
    "multivariate_normal_known_covariance": (
        _VECTORS,
        {"R": _DEFINITE, "m": [0.3, 0], "Sigma": [[2, -0.5], [-0.5, 1]]},
    ),
    "multivariate_normal_known_precision": (_VECTORS, {"Q": _DEFINITE, "m": [0.3, 0], "Sigma": [[2, -0.5], [-0.5, 1]]}),
}
