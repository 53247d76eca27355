"""What keeps a formula as its user meant it, while Python and SymPy build it.

`safeguards` installs the guards on SymPy, which hold in a session too. `rewriting` and `python_arithmetic` change
the source of a model file. No later check can see a fault here, since it sees only the formula that arrives.
"""
