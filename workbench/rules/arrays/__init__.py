"""Real matrices, and vectors and matrices of several sizes: their normal and Wishart laws, and their updates."""
