"""Judge sources on a Dask cluster. A file is the smallest piece of work."""

import logging
import pickle
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from functools import partial
from importlib.metadata import version
from typing import Any

from scrapy_charset.sources.batches import Batch, Outcome, batches_of, in_order, is_pipe
from scrapy_charset.sources.judging import judge, judge_batch
from scrapy_charset.sources.results import Result, Task
from scrapy_charset.sources.source import Input, Problem, SourceError

CONNECTING_SECONDS = 10
# Enough that one slow file does not leave the other workers idle.
BATCHES_AHEAD_PER_THREAD = 8


class Cluster:
    """Dask runs a batch again if its worker dies. Only the results that arrive here count."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise SourceError(
                "--scheduler needs Dask: pip install 'dask[distributed]', or the extra [dask]"
            ) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # we report what matters
        try:
            self._client = Client(address, timeout=CONNECTING_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SourceError(f"cannot reach the Dask scheduler {address}: {error}") from None
        self._address = address

    def judge(self, sources: Iterable[Input], task: Task) -> Iterator[Result]:
        wanted = version("scrapy-charset")

        def start(batch: Batch) -> Outcome:
            if is_pipe(batch[0]):
                return lambda: judge(batch, task)
            # Dask never answers if it cannot load a task. It can always load a lambda and bytes.
            work = pickle.dumps(partial(_judge_on_worker, wanted, batch, task))
            future = self._client.submit(lambda work: pickle.loads(work)(), work, pure=False)
            return partial(_results, future, batch)

        try:
            if not self._threads():
                yield Problem(self._address, "waiting for a worker", is_remark=True)
                self._client.wait_for_workers(1)
            started = map(start, batches_of(sources))
            yield from in_order(started, lambda: BATCHES_AHEAD_PER_THREAD * self._threads())
        except (OSError, CancelledError) as error:
            raise SourceError(f"the Dask scheduler {self._address} is gone: {error}") from None
        self._client.close()

    def _threads(self) -> int:
        return int(sum(self._client.nthreads().values()))


def _judge_on_worker(wanted: str, batch: Batch, task: Task) -> list[Result]:
    if (own := version("scrapy-charset")) != wanted:
        raise ImportError(f"a worker has scrapy-charset {own}, and this machine has {wanted}")
    return judge_batch(batch, task)


def _results(future: Any, batch: Batch) -> Iterable[Result]:
    from distributed import KilledWorker

    try:
        results: list[Result] = future.result()
    except KilledWorker:
        return [Problem(source.name, "each worker that took it has died") for source in batch]
    except MemoryError as error:
        return [Problem.of(source.name, error) for source in batch]
    except (OSError, CancelledError):
        raise
    except Exception as error:
        raise SourceError(
            f"the cluster could not run the work ({error}). Each worker needs "
            "the same versions of Python, Dask and scrapy-charset"
        ) from None
    future.release()
    return results
