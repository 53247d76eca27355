"""The lemmas that prove each claim about a law or an update, and the witnesses that refute it."""
