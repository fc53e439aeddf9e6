"""A whole probe: judge the inputs, and write the copies, the changes and the audit."""

import os
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO, cast

from scrapy_charset.audit.recorder import Recorder
from scrapy_charset.audit.store.location import create_store
from scrapy_charset.provenance import Finding, Status
from scrapy_charset.sources.batches import judge_on_all_cores
from scrapy_charset.sources.copies import drafts_folder, publish
from scrapy_charset.sources.inputs import sources_in
from scrapy_charset.sources.origins import Origins
from scrapy_charset.sources.results import Advance, Judgement, Result, TableCounts, Task
from scrapy_charset.sources.source import Input, Problem, SourceError
from scrapy_charset.whole_files import whole_file

# The summary names this many lost documents, and as many unsure ones. The listing has them all.
NAMED_DOCUMENTS = 50


@dataclass(frozen=True)
class Plan:
    inputs: list[str]
    task: Task
    out: Path | None
    changes: Path | None
    audit: str | None
    run: str | None
    jobs: int | None
    scheduler: str | None


class Probe(ExitStack):
    """The list of changes appears when the `with` block ends without an error."""

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan = plan
        self._recorder: Recorder | None = None
        self._changes: BinaryIO | None = None
        self.statuses: Counter[Status] = Counter()
        self.tables = TableCounts()
        self.losses: list[str] = []
        self.doubts: list[str] = []
        self.findings: Counter[Finding] = Counter()
        self.problems = 0
        self._origins = Origins()

    def results(self) -> Iterator[Result]:
        plan = self._plan
        task, cluster = (
            replace(plan.task, jobs=1 if plan.scheduler else plan.jobs or _cores()),
            None,
        )
        if plan.scheduler:
            from scrapy_charset.sources.cluster import Cluster

            cluster = Cluster(plan.scheduler)
        own_files = set()
        if plan.changes:
            self._changes = self.enter_context(
                whole_file(plan.changes, mode=lambda: self._origins.common_mode)
            )
            own_files.add(Path(self._changes.name).resolve())
        if plan.audit:
            create_store(plan.audit)
            self._recorder = Recorder(plan.audit, plan.run)
            self.push(self._close_recorder)
            own_files |= {Path(plan.audit + end).expanduser().resolve() for end in ("", "-journal")}
        if plan.out:
            task = replace(task, drafts=self.enter_context(drafts_folder(plan.out)))
        sources: Iterable[Input] = chain.from_iterable(
            sources_in(name, own_files) for name in plan.inputs
        )
        if plan.out or plan.changes:
            sources = self._origins.noting(sources, is_copied=bool(plan.out))
        results = (
            cluster.judge(sources, task)
            if cluster
            else judge_on_all_cores(sources, task, task.jobs)
        )
        for result in self.enter_context(closing(cast(Generator[Result, None, None], results))):
            yield from self._take(result)
        if missing := self._missing_from(self.tables):
            yield from self._take(Problem("--columns", f"no table has {missing}"))

    def _missing_from(self, tables: TableCounts) -> str | None:
        missing = [repr(name) for name in self._plan.task.columns if name not in tables.chosen]
        known = f"; there are {', '.join(map(repr, tables.names))}" if tables.names else ""
        return f"a column of text named {' or '.join(missing)}{known}" if missing else None

    def _take(self, result: Result) -> Iterator[Result]:
        problem = None
        if isinstance(result, Problem):
            self.problems += not result.is_remark
        elif isinstance(result, Advance):
            if self._changes:
                self._changes.write(result.changes)
        else:
            is_only_input = (
                len(inputs := self._plan.inputs) == 1 and str(Path(inputs[0])) == result.name
            )
            if is_only_input and result.table and (missing := self._missing_from(result.table)):
                raise SourceError(f"--columns: {result.name} does not have {missing}")
            problem = self._publish(result)
            self._count(result)
        yield result
        if problem:
            yield from self._take(problem)

    def _publish(self, judgement: Judgement) -> Problem | None:
        try:
            if judgement.draft and self._plan.out:
                publish(judgement.draft, self._plan.out, self._origins)
        except OSError as error:
            return Problem(judgement.name, f"no copy was written: {error}")
        return None

    def _count(self, judgement: Judgement) -> None:
        self.statuses[judgement.provenance.status] += 1
        if judgement.provenance.status is Status.LOST and len(self.losses) < NAMED_DOCUMENTS:
            self.losses.append(judgement.name)
        self.findings.update(findings := judgement.provenance.findings)
        if Finding.UNSURE in findings and len(self.doubts) < NAMED_DOCUMENTS:
            self.doubts.append(judgement.name)
        if judgement.table:
            self.tables.rows += judgement.table.rows
            self.tables.values.update(judgement.table.values)
            self.tables.chosen |= judgement.table.chosen
            self.tables.names = self.tables.names or judgement.table.names
        if self._recorder and judgement.audit:
            self._recorder.record_example(*judgement.audit)

    def _close_recorder(self, error: type[BaseException] | None, *_: object) -> None:
        if self._recorder and self._recorder.close(lambda: error is KeyboardInterrupt):
            self.problems += 1


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
