"""Where the work on a response is done: on the reactor only if it is sure to be short."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from scrapy.http import Response

from scrapy_charset.components.delivery import Delivery
from scrapy_charset.options import Options
from scrapy_charset.provenance import Finding, Provenance, Source, Status, as_lost
from scrapy_charset.resolution import Resolution, Started, finished, start_resolving
from scrapy_charset.versions import result_of

# Up to this size, the worst body that we can make is detected and scanned in about 15 ms.
LARGEST_ON_REACTOR = 512 * 1024
# Each busy thread makes the reactor wait longer for the GIL, and two keep one slow body from
# holding up all the others.
THREADS_PER_QUEUE = 2

_BINARY = Resolution("", Provenance(None, Source.DEFAULT, Status.BINARY, 1.0))

Outcome = tuple[Response, Resolution]


class Scheduler:
    """Bodies with signs of damage have a queue of their own, so that no other waits for them.

    Neither queue uses Scrapy's threads, which look up host names.
    """

    def __init__(self, audit_only: bool) -> None:
        self._audit_only = audit_only
        self._sound = ThreadPoolExecutor(THREADS_PER_QUEUE, "charset-sound")
        self._damaged = ThreadPoolExecutor(THREADS_PER_QUEUE, "charset-damaged")

    async def resolve(self, delivery: Delivery, options: Options) -> Outcome:
        if not delivery.may_be_text():
            return delivery.response, _BINARY
        if len(delivery.response.body) <= LARGEST_ON_REACTOR:
            started = _start(delivery, options)
        else:
            started = await result_of(self._sound.submit(_start, delivery, options))
        if callable(started):
            return await result_of(self._damaged.submit(self._finish, delivery, started))
        if outcome := self._unread(delivery, started):
            return outcome
        return await result_of(self._sound.submit(self._finish, delivery, started))

    def _unread(self, delivery: Delivery, resolution: Resolution) -> Outcome | None:
        provenance = resolution.provenance
        if provenance.status is Status.BINARY:
            return delivery.response, resolution
        delivered = delivery.response if self._audit_only else delivery.deliver_unread(provenance)
        if delivered is None:
            return None
        if (reported := delivery.as_reported(provenance)) is provenance:
            return delivered, resolution
        return delivered, Resolution(lambda: resolution.text, reported)

    def _finish(self, delivery: Delivery, started: Started) -> Outcome:
        resolution = finished(started)
        if outcome := self._unread(delivery, resolution):
            return outcome
        delivered, provenance = delivery.deliver(resolution)
        return delivered, Resolution(resolution.text, delivery.as_reported(provenance))


def _start(delivery: Delivery, options: Options) -> Started:
    response = delivery.response
    start = partial(start_resolving, response.body, delivery.content_type_in_force(), response.url)
    started = start(options=options)
    if not (callable(started) and (delivery.is_download or delivery.is_robots_txt)):
        return started

    def unrepaired() -> Resolution:
        """The bytes are kept, so the damage that a repair would have undone remains."""
        if not (resolution := started()).provenance.repairs:
            return resolution
        kept = finished(start(options=replace(options, repair=False)))
        return Resolution(kept.text, as_lost(kept.provenance, Finding.UNREADABLE))

    return unrepaired
