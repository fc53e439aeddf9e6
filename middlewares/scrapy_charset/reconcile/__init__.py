"""Weigh the labels against the bytes, and reach a verdict."""
