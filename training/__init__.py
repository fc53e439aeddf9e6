"""Rebuilds the shipped model from pinned packages: `make model`."""
