"""Joint models. Sums and products over plates become values of the kernel, and integrals become ordinary families."""
