"""Accuracy, speed and cost beside the peers: `make bench`."""
