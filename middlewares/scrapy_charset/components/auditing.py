"""The audit store and the page log of one crawl."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response

from scrapy_charset.components.robots import is_for_rules
from scrapy_charset.components.settings import Config, SettingError
from scrapy_charset.whole_files import whole_file

if TYPE_CHECKING:  # a crawl that uses neither starts sooner without them
    from scrapy_charset.audit.page_log import PageLog
    from scrapy_charset.audit.recorder import Recorder

# In JOBDIR, from the start of a crawl until it has finished.
RUN_FILE = "charset-audit-run"


def is_unanswered(response: Response) -> bool:
    return response.status >= 500 or response.status in (408, 429)


def is_audited(request: Request, response: Response) -> bool:
    """An outage must not look like a site whose pages have become sound."""
    return not (is_for_rules(request) or is_unanswered(response))


class Auditing:
    def __init__(self, config: Config, job_folder: str | None) -> None:
        self._run_file = Path(job_folder, RUN_FILE) if job_folder and config.audit else None
        self.recorder: Recorder | None = None
        self.log: PageLog | None = None
        if config.audit:
            from scrapy_charset.audit import recorder
            from scrapy_charset.audit.store.records import StoreError

            try:
                run = self._run_name(config.audit_run, recorder.new_run_name())
                self.recorder = recorder.Recorder(config.audit, run)
            except StoreError as error:
                raise SettingError("CHARSET_AUDIT", error) from None
        if config.log:
            from scrapy_charset.audit import page_log

            self.log = page_log.PageLog(config.log)

    def _run_name(self, given: str | None, new: str) -> str:
        """A crawl that is resumed goes on with its run."""
        if self._run_file and self._run_file.exists() and not given:
            return self._run_file.read_text("utf-8")
        name = given or new
        if self._run_file:
            with whole_file(self._run_file, may_replace=True) as file:
                file.write(name.encode())
        return name

    def close(self, reason: str, is_hurried: Callable[[], bool]) -> dict[str, int]:
        """The stats for pages that could not be written."""
        if self._run_file and reason == "finished":
            self._run_file.unlink(missing_ok=True)
        writers = {"log/unwritten": self.log, "audit/unwritten": self.recorder}
        unwritten = {stat: writer.close(is_hurried) for stat, writer in writers.items() if writer}
        return {stat: pages for stat, pages in unwritten.items() if pages}
