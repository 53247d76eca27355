"""Search for proofs and witnesses. Nothing here is trusted: it only proposes."""
