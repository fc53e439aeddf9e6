"""How numbers are laid out in the buffers that the kernels share with the model and its users."""

STEPS_PER_BIT = 4
# More than any text costs, and so a bound that never stops a sum.
ENDLESS = 1 << 30
REFUTED = ENDLESS >> 1

# A cell is a code point with flags.
CODE = (1 << 21) - 1
USED_UP = 1 << 21  # its byte belongs to the character before it
GONE = 1 << 22  # only a stand-in for a character that nobody can know
UNSURE = 1 << 23  # the likeliest character, but not by enough to show it
ESCAPED = 1 << 24  # it was written as an escape, which no misreading of bytes has touched
REPLACEMENT = 0xFFFD
# In place of a byte, for a character that the table does not have.
FOREIGN = 1 << 25

# The model has a row for each code point up to this one, which stands for all that follow.
LAST_CODE = 0x20000
COLUMNS = 8
LETTER, PLAIN_LETTER, SHAPE, SCRIPT, BASE_COST, LONE_COST, RARITY, TRAITS = range(COLUMNS)
# The plain letter of an accent that is a character of its own.
NO_PLAIN_LETTER = 1
IS_CAPITAL, ENDS_WORDS, IS_IDEOGRAPH = 1, 2, 4
CLOSES = 8  # a bracket or a quote, which the code point before it opens
# Letters from here on are too many for a page to show which of them its language has.
ALPHABET_SIZE = 0x2E80
# Latin, Greek and Cyrillic end here. They have letters that look alike.
ALPHABETS_END, ALPHABETS = 0x530, 3

# Whose letters are expected. The families of hypotheses.toml follow, that of English first.
ANY_LANGUAGE, UNKNOWN_LANGUAGE, FIRST_FAMILY = range(3)
NO_SCRIPT, START_OF_TEXT, LATIN = 0, 1, 2

# What a word may be: one of a known language, that or an unknown one's at a price, or also drawn.
# As it was written, it may also be a Latin one in disguise, which no repair should make it.
KNOWN_WORDS, AS_REPAIRED, ANY_WORDS, AS_WRITTEN = range(4)
# So many words are remembered with their costs.
KNOWN_SLOTS = 4096
# The case of the character before a word's gap, which is not looked at.
FIRST_CASE = 4

ORDER = 5
LETTER_BITS = 15
# An n-gram's entry has 15 bits of fingerprint, 6 of deposit and 10 of cost, plus an offset. The
# cost includes a deposit for backing off, which a letter that follows as expected gets back.
FINGERPRINT_SHIFT, DEPOSIT_SHIFT, DEPOSIT_UNIT, COST_OFFSET = 16, 10, 2, 512

# The tables of bytes are pages of 256. These stand in place of a table's first page.
NO_TABLE, UTF8_TABLE = -2, -3
# No table of bytes has a character from here on.
ENCODED_CODES = 0x30000

# A way to read text: an encoding, or a kind of damage. Each has a row of these columns.
WAY_COLUMNS = 8
READ, WRITTEN, FAMILY, WEAR, TWINS, DECODER, HOME_SCRIPT, IS_COMMON = range(WAY_COLUMNS)
# More characters than this are a table if their bytes count upwards.
SHORTEST_TABLE = 4
# In places, one for each byte. The kernels look no further into a word, nor back from it.
LONGEST_WORD = 192
# How far an entrant of the race is trusted.
STRANGER, DEFAULT, NAMED = range(3)
# What the search gives for each reading.
FOUND_COLUMNS = 4
# The kinds of stretch in a body that is partly UTF-8.
IN_LEGACY, IN_UTF8, STRAY = range(3)
REFERENCE_SLOTS = 4096

# The wear of one table starts with a bit for each kind of wear that each byte allows. Then, for
# each character of ASCII, comes the first of the records that start with it; each names the next.
FIRST_RECORDS, LONGEST_MARK = 256, 3
WEAR_COLUMNS = 7 + LONGEST_MARK
NEXT_RECORD, WEAR_BIT, WEAR_PRICE, IS_FIRST_BYTE, IS_GONE, FIRST_VALUE, END_OF_VALUES, MARK = range(
    8
)
# What Excel writes for a character that it cannot save.
UNSAVED = 0x5F
# In a table of twins, a byte whose character that change of case would not have left, and a
# capital that lower case is often given again.
OTHER_CASE, CAPITAL_AGAIN = -2, -3
# In a table of wear, these stand for the end of the text and for all that is beyond ASCII.
END_OF_FIELD, OTHER_MARK = 0, 127
