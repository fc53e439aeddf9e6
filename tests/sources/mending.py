"""A table's results, gathered for a test."""

import json

from scrapy_charset import Options
from scrapy_charset.sources.inputs import sources_in
from scrapy_charset.sources.judging import judge
from scrapy_charset.sources.results import Advance, Judgement, Task
from scrapy_charset.sources.source import Problem
from tests.sources.probing import write


class Mended:
    """One table, judged in this process."""

    def __init__(self, folder, name, data, **task):
        write(folder, {name: data if isinstance(data, bytes) else data.encode()})
        task = Task(**{"options": Options(), "drafts": folder, "lists_changes": True} | task)
        results = list(judge(sources_in(str(folder / name), set()), task))
        lines = b"".join(r.changes for r in results if isinstance(r, Advance)).splitlines()
        self.lines = list(map(json.loads, lines))
        keys = ("row", "column", "before", "after", "status")
        self.changes = [tuple(line[key] for key in keys) for line in self.lines]
        self.problems = [r.reason for r in results if isinstance(r, Problem)]
        self.errors = [r.reason for r in results if isinstance(r, Problem) and not r.is_remark]
        self.judgements = [r for r in results if isinstance(r, Judgement)]
        judgement = self.judgements[-1] if self.judgements else None
        self.provenance = judgement and judgement.provenance
        self.copy = judgement and judgement.draft and judgement.draft.path.read_bytes()
