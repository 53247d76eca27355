"""The SymPy front end of joint models: plates, claims, `Joint` and `Mixture`."""
