"""Packs of rules beyond the core. A verdict trusts a pack only if its certificate uses it."""
