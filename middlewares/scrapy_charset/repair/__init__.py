"""Recover text that was mixed, cut or misread before it was served."""
