"""The search for proofs and witnesses about models with real matrices or dimensions."""
