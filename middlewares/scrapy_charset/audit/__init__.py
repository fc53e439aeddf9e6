"""Which sites lie, how, and how often: recording, stores and reports."""
