"""Terms, models and statements as plain data, and their validation. This is trusted, and imports no SymPy."""

import sys

# Terms hold exact constants such as factorial(2000), which are hashed, stored and printed as decimal digits.
sys.set_int_max_str_digits(0)
