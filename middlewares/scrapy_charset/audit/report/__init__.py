"""From stored counts to reports."""
