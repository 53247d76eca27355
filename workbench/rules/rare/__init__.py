"""Rules that few models need: special ways to find a mass, and to show that no update exists."""
