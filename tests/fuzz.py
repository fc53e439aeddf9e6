"""Coverage-guided fuzzing of the label parsers, the tokenisers and resolve(): `make fuzz`.

The kernels run compiled, where a fault would be an IndexError, a crash or a hang.
"""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["scrapy_charset", "scrapy_charset_aliases"]):
    from scrapy_charset import repair_text
    from scrapy_charset.formats.prose import Format, prose_of
    from scrapy_charset.sources.copies import with_utf8_declared
    from scrapy_charset_aliases import mend
    from tests.cases import DAMAGE, FAULTS, body_of, rows
    from tests.invariants import check

CORPUS = Path("build/fuzz")


def one_input(data):
    """The first line is the Content-Type, and the rest is the body."""
    header, _, body = data.partition(b"\n")
    mend(header.decode("utf-8", "surrogateescape"))
    with_utf8_declared(body, "text/html")
    text = body.decode("utf-8", "surrogateescape")
    for form in Format:
        edges = [edge for field in prose_of(text, form) for edge in field[:2]]
        assert edges == sorted(edges)
    if len(header) % 8 == 3:
        repair_text(text)
    check(body, header[:500].decode("latin-1"), repair=len(header) % 8 != 7)


def main():
    CORPUS.mkdir(parents=True, exist_ok=True)
    seeds = [
        f"{fault['content_type']}\n".encode() + body_of(fault)[:2000] for fault in FAULTS + DAMAGE
    ]
    seeds += [f"text/html; charset={label}\n<p>é</p>".encode() for label, _ in rows("labels.tsv")]
    for number, seed in enumerate(seeds):
        (CORPUS / f"seed-{number}").write_bytes(seed)
    atheris.Setup([*sys.argv, f"-artifact_prefix={CORPUS}-", "-timeout=5", str(CORPUS)], one_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
