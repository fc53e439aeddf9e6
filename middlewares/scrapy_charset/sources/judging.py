"""Judge sources in this process. A pool or a cluster runs the same code."""

import codecs
from collections import Counter
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

from scrapy_charset.audit.examples import example_of
from scrapy_charset.audit.recorder import examples_wanted, pattern_of
from scrapy_charset.audit.store.records import Pattern
from scrapy_charset.detect.structure import count_controls
from scrapy_charset.formats.prose import Format, format_of
from scrapy_charset.keys import invisible_characters, is_nfc
from scrapy_charset.labels.text_types import claims_text
from scrapy_charset.provenance import Finding, Status, as_lost
from scrapy_charset.resolution import Resolution, read_content_type, resolve
from scrapy_charset.sources.copies import new_draft, with_utf8_declared
from scrapy_charset.sources.files import ARCHIVES, Kind, bodies_in, kind_of, opened
from scrapy_charset.sources.results import Draft, Judgement, Result, Task
from scrapy_charset.sources.source import Body, File, Input, Problem, SourceError
from scrapy_charset.versions import is_failure

# From this many bytes on, a body that reads as text is not compressed: with no controls, or at all.
LIKELY_TEXT, SURELY_TEXT = 100, 256


def judge(sources: Iterable[Input], task: Task) -> Iterator[Result]:
    examples: Counter[tuple[str, Pattern]] = Counter()
    for source in sources:
        if isinstance(source, Problem):
            yield source
        elif isinstance(source, Body):
            yield from _or_problem(source.name, _judge_body(source, source.url, task, examples))
        else:
            yield from _or_problem(source.name, _judge_file(source, task, examples))


def judge_batch(sources: list[Input], task: Task) -> list[Result]:
    return list(judge(sources, task))


def _or_problem(name: str, results: Iterator[Result]) -> Iterator[Result]:
    """Whatever goes wrong with one input, the rest goes on."""
    try:
        yield from results
    except (OSError, SourceError, RecursionError, MemoryError) as error:
        yield Problem.of(name, error)
    except BaseException as error:
        if not is_failure(error):
            raise
        yield Problem(name, f"an unexpected failure ({type(error).__name__}: {str(error)[:200]})")


def _judge_file(file: File, task: Task, examples: Counter[tuple[str, Pattern]]) -> Iterator[Result]:
    with opened(file) as stream:
        kind = kind_of(file, stream)
        bodies: Iterable[Body | Result]
        if kind is Kind.DOCUMENT or kind in ARCHIVES:
            bodies = bodies_in(file, kind, stream)
        else:
            from scrapy_charset.sources.tables.judging import judge_table

            bodies = judge_table(file, kind, stream, task)
        for body in bodies:
            if isinstance(body, Body):
                url = body.url or file.uri
                yield from _or_problem(body.name, _judge_body(body, url, task, examples))
            else:
                yield body


def _judge_body(
    body: Body, url: str | None, task: Task, examples: Counter[tuple[str, Pattern]]
) -> Iterator[Result]:
    resolution = resolve(body.data, body.content_type, body.url, options=task.options)
    text, provenance = resolution.text, resolution.provenance
    is_text = provenance.status is not Status.BINARY
    if body.packing and not _is_unpacked(body.data, resolution):
        yield Problem(body.name, body.packing)
        return
    if body.is_truncated:
        provenance = as_lost(provenance, Finding.TRUNCATED)
    audit = draft = problem = None
    if task.is_audited and body.data and (is_text or _is_called_text(body)):
        audit = _for_audit(url or "", body.data, Resolution(text, provenance), examples)
    if task.drafts and is_text:
        try:
            draft = Draft(new_draft(task.drafts), body.copy_path)
            draft.path.write_bytes(_copy_of(body, text, task))
        except OSError as error:
            draft, problem = None, Problem(body.name, f"no copy was written: {error.strerror}")
    invisible = invisible_characters(text)
    yield Judgement(body.name, provenance, is_nfc(text), invisible, audit, draft, body.capture)
    if problem:
        yield problem
    if task.lists_changes and is_text and not body.url and provenance.status is not Status.CLEAN:
        yield Problem(body.name, "it is no table, so --changes lists nothing of it", True)


def _is_called_text(body: Body) -> bool:
    """By a site. A file's type is only a guess from its name."""
    return bool(body.url and claims_text(read_content_type(body.content_type).media_type, body.url))


def _is_unpacked(data: bytes, resolution: Resolution) -> bool:
    """A tenth of compressed bytes are controls, so only a few of them can pass for text."""
    provenance = resolution.provenance
    if provenance.status is Status.BINARY:
        return False
    if len(data) >= SURELY_TEXT:
        return True
    is_likely = provenance.confidence > 0.9 or len(data) >= LIKELY_TEXT
    return is_likely and not count_controls(resolution.text.encode(errors="replace"))


def _copy_of(body: Body, text: str, task: Task) -> bytes:
    media_type = read_content_type(body.content_type).media_type
    has_bom = task.with_bom and format_of(text, media_type, body.url) is Format.CSV
    return codecs.BOM_UTF8 * has_bom + with_utf8_declared(text.encode(errors="replace"), media_type)


def _for_audit(
    url: str, data: bytes, resolution: Resolution, examples: Counter[tuple[str, Pattern]]
) -> tuple[str, Pattern, str | None]:
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        host = ""
    pattern = pattern_of(resolution.provenance)
    examples[host, pattern] += 1
    if examples[host, pattern] > examples_wanted(pattern):
        return host, pattern, None
    return host, pattern, example_of(url, data, resolution)
