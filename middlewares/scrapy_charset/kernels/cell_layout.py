"""The numbers in which the kernel `cells` describes CSV."""

# How a row is written: as RFC 4180 says; with MySQL's escapes; with quotes that are just
# characters, as in many TSV files; or with a quote that is not closed, or has text after it.
DOUBLED, BACKSLASHED, LITERAL, BROKEN = 0, 1, 2, 3
# How a cell is written.
PLAIN, QUOTED, HOLDS_QUOTES = 0, 1, 2
# A row is four numbers: its start, its end, how it is written, and its cells up to the last value.
ROW = 4
