"""From decoded text to repaired text, and a verdict on it."""
