"""Proofs retold for a reader, as the blocks of a document. No sentence here is about a particular model."""
