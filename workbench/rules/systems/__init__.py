"""The rules for index systems and laws beyond densities on plain coordinates."""
