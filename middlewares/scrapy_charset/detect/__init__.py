"""From bytes to an encoding, or to an encoding for each block of a mixed page."""
