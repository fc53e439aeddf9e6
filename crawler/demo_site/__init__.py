"""A site on loopback whose labels lie in known ways."""
