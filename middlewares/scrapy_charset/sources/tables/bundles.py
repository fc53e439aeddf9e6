"""A zip file of tables. Each is judged by itself, and the copy is a zip file again."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, cast
from zipfile import BadZipFile, ZipFile, ZipInfo

from scrapy_charset.sources.compression import DAMAGE
from scrapy_charset.sources.copies import copy_as_it_is, new_draft
from scrapy_charset.sources.files import TABLES, Kind, kind_by_name
from scrapy_charset.sources.results import Draft, Judgement, Result, Task
from scrapy_charset.sources.source import Body, File, Problem, SourceError
from scrapy_charset.sources.tables.zipped import copy_zip, name_of

MOST_NAMED_MEMBERS = 5

# zipfile raises RuntimeError for a password, and for a compression that it lacks.
_FAILURES = (*DAMAGE, BadZipFile, RuntimeError, SourceError, UnicodeError)

Judge = Callable[[File, Kind, BinaryIO, Task], Iterator[Result | Body]]


def judge_zip(file: File, stream: BinaryIO, task: Task, judge: Judge) -> Iterator[Result | Body]:
    """One that holds no table is given back as a body."""
    start = stream.read(1024)
    try:
        package = ZipFile(stream)
    except _FAILURES as error:
        raise SourceError(f"not a zip file that can be read ({error})") from None
    members = [member for member in package.infolist() if not member.filename.endswith("/")]
    tables = {m: kind for m in members if (kind := kind_by_name(m.filename)) in TABLES}
    if "xl/workbook.xml" in package.namelist():
        yield from judge(file, Kind.WORKBOOK, stream, task)
        return
    if not tables:
        yield Body(file.name, file.copy_path, start)
        return
    others = [member for member in members if member not in tables]
    contents: dict[ZipInfo, Path] = {}
    last: Judgement | None = None  # it will carry the copy
    for member, kind in tables.items():
        inner = replace(file, name=f"{file.name}/{name_of(member)}", size=member.file_size)
        for result in _of_member(package, member, inner, kind, task, judge):
            if isinstance(result, Body):
                others.append(member)
            elif not isinstance(result, Judgement):
                yield result
            else:
                if result.draft and result.table and result.table.is_changed:
                    contents[member] = result.draft.path
                elif result.draft:
                    result.draft.path.unlink()
                yield from filter(None, [last])
                last = replace(result, draft=None)
    if others:
        yield Problem(file.name, _not_judged(others), is_remark=True)
    if last and task.drafts:
        try:
            draft = Draft(new_draft(task.drafts), file.copy_path)
            if contents:
                copy_zip(package, draft.path, contents)
            else:
                copy_as_it_is(stream, draft.path)
            last = replace(last, draft=draft)
        except _FAILURES as error:
            yield Problem(file.name, f"no copy was written: {_cause_of(error)}")
    yield from filter(None, [last])


def _of_member(
    package: ZipFile, member: ZipInfo, file: File, kind: Kind, task: Task, judge: Judge
) -> Iterator[Result | Body]:
    try:
        with package.open(member) as stream:
            yield from judge(file, kind, cast(BinaryIO, stream), task)
    except _FAILURES as error:
        yield Problem(file.name, _cause_of(error))


def _cause_of(error: Exception) -> str:
    return "it needs a password" if "password" in str(error) else Problem.of("", error).reason


def _not_judged(members: list[ZipInfo]) -> str:
    names = ", ".join(map(name_of, members[:MOST_NAMED_MEMBERS]))
    more = len(members) - MOST_NAMED_MEMBERS
    return f"only its tables are judged, and not {names}" + f" or {more:,} more" * (more > 0)
