"""The search for certificates about joint models. It rewrites terms freely, since the rules check every result."""
