"""The names and numbers that the kernels for markup and fields share with `formats/`."""

# Each name that matters has a bit, so that a set of names is a number.
NAMES: list[bytes] = []


def _names(words: bytes) -> int:
    NAMES.extend(word for word in words.split() if word not in NAMES)
    return sum(1 << NAMES.index(word) for word in words.split())


SCRIPT, TITLE, PLAINTEXT = _names(b"script"), _names(b"title"), _names(b"plaintext")
META, OPTION, ENTITY = _names(b"meta"), _names(b"option"), _names(b"entity")
CONTENT, TYPE, VALUE = _names(b"content"), _names(b"type"), _names(b"value")

# These hold no tags: https://html.spec.whatwg.org/#parsing-html-fragments
RAW_ELEMENTS = _names(b"script style textarea title xmp iframe noembed noframes plaintext")
HIDDEN_ELEMENTS = _names(b"style textarea")
VERBATIM_ELEMENTS = _names(b"code pre samp kbd listing xmp")
# A document that starts with one of these is HTML, even after an XML declaration.
HTML_ROOTS = _names(b"html head body meta title link script style div span p br")
PROSE_ATTRIBUTES = _names(b"alt title placeholder aria-label")
# A `content` is prose if the value of one of these has one of those endings.
PURPOSES = _names(b"name property itemprop")
DESCRIPTIVE = (
    b"description keywords title headline author creator publisher copyright abstract subject "
    b"summary caption name section tag alt "
)
ELEMENTS = RAW_ELEMENTS | VERBATIM_ELEMENTS | META | OPTION | VALUE
ATTRIBUTES = PROSE_ATTRIBUTES | PURPOSES | CONTENT | TYPE | VALUE

# In these lists, a space ends each word.
# In running text, what follows one of these and `=` is an address.
ADDRESS_ATTRIBUTES = b"href src srcset action value name "
EXTENSIONS = (
    b".htm .html .php .asp .aspx .jsp .jpg .jpeg .png .gif .webp .svg .pdf .zip .xml .json .js "
    b".css .mp3 .mp4 .doc .docx .xls .xlsx .csv .txt "
)
LONGEST_ADDRESS = 2000
# A line of more than twice this length is cut between words.
USUAL_LENGTH = 300

# Tokens
END, TEXT, RAW_TEXT, START_TAG, END_TAG, ENTITY_VALUE, OTHER = range(7)

# A row is a start, an end, one of these kinds and a style. Only a field is final.
(
    FIELD,
    RUNNING_TEXT,  # what there was no room for
    OPEN_URL,  # running text from the host of a URL that is followed by more than ASCII
    LIKE_ADDRESS,  # a value with the form of an address
    WHOLE_VALUE,
    ELEMENT_NAME,  # of the value in the next row
    ATTRIBUTE_NAME,
    JSON_SCRIPT,
) = range(8)

# A style is a syntax of escapes, plus VERBATIM or not.
VERBATIM = 1
IN_TEXT, IN_JSON, IN_QUOTED_CELL, IN_HTML, IN_ATTRIBUTE, IN_RAW_TEXT, IN_ANY = range(2, 16, 2)
IN_INNER_JSON = 16


def _narrow_codes() -> bytes:
    """Beyond Latin-1, it is enough to know whether it may be a misread byte of UTF-8, and which."""
    codes = bytearray(range(256)).ljust(0x10000, b"\xff")
    codes[ord("Г")] = 0xC3
    for first, last in ("Œ˜", "–™"):
        codes[ord(first) : ord(last) + 1] = b"\x80" * (ord(last) + 1 - ord(first))
    return bytes(codes)


# The byte that the kernels read for each unit of UTF-16.
NARROW = _narrow_codes()
