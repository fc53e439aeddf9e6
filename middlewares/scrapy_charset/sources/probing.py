"""A whole probe: judge the inputs, and write the copies, the changes and the audit."""

from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO, cast

from scrapy_charset.audit.recorder import Recorder
from scrapy_charset.audit.store.location import create_store
from scrapy_charset.provenance import Status
from scrapy_charset.sources.batches import judge_on_all_cores
from scrapy_charset.sources.copies import drafts_folder, publish
from scrapy_charset.sources.inputs import sources_in
from scrapy_charset.sources.results import Advance, Judgement, Result, TableCounts, Task
from scrapy_charset.sources.source import Problem
from scrapy_charset.whole_files import whole_file

# The closing line names this many lost documents; the listing has them all.
NAMED_LOSSES = 50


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
        self.problems = 0

    def results(self) -> Iterator[Result]:
        plan = self._plan
        task, cluster = plan.task, None
        if plan.scheduler:
            from scrapy_charset.sources.cluster import Cluster

            cluster = Cluster(plan.scheduler)
        own_files = set()
        if plan.changes:
            self._changes = self.enter_context(whole_file(plan.changes))
            own_files.add(Path(self._changes.name).resolve())
        if plan.audit:
            create_store(plan.audit)
            self._recorder = Recorder(plan.audit, plan.run)
            self.push(self._close_recorder)
            own_files |= {Path(plan.audit + end).expanduser().resolve() for end in ("", "-journal")}
        if plan.out:
            task = replace(task, drafts=self.enter_context(drafts_folder(plan.out)))
        sources = chain.from_iterable(sources_in(name, own_files) for name in plan.inputs)
        results = (
            cluster.judge(sources, task)
            if cluster
            else judge_on_all_cores(sources, task, plan.jobs)
        )
        for result in self.enter_context(closing(cast(Generator[Result, None, None], results))):
            yield from self._take(result)

    def _take(self, result: Result) -> Iterator[Result]:
        problem = None
        if isinstance(result, Problem):
            self.problems += not result.is_remark
        elif isinstance(result, Advance):
            if self._changes:
                self._changes.write(result.changes)
        else:
            problem = self._publish(result)
            self._count(result)
        yield result
        if problem:
            yield from self._take(problem)

    def _publish(self, judgement: Judgement) -> Problem | None:
        try:
            if judgement.draft and self._plan.out:
                publish(judgement.draft, self._plan.out)
        except OSError as error:
            return Problem(judgement.name, f"no copy was written: {error}")
        return None

    def _count(self, judgement: Judgement) -> None:
        self.statuses[judgement.provenance.status] += 1
        if judgement.provenance.status is Status.LOST and len(self.losses) < NAMED_LOSSES:
            self.losses.append(judgement.name)
        if judgement.table:
            self.tables.rows += judgement.table.rows
            self.tables.values.update(judgement.table.values)
        if self._recorder and judgement.audit:
            self._recorder.record_example(*judgement.audit)

    def _close_recorder(self, error: type[BaseException] | None, *_: object) -> None:
        if self._recorder and self._recorder.close(lambda: error is KeyboardInterrupt):
            self.problems += 1
