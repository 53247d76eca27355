"""One test for each claim. A test returns if the claim holds in a trial, and raises `Failure` if it does not."""
