"""Signals, for `crawler.signals.connect()`."""

# Sent for each text response, with the arguments provenance, response, request and spider.
charset_resolved = object()
