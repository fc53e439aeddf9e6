import argparse
from collections.abc import Callable
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

from benchmarks import alarms, commands, crawls, exports, fields, reports, scaling, scores
from benchmarks.pages import Page, make_pages, read_pages
from benchmarks.slices import build_slices

SLICE_SIZE = 400
SEED = 1


def main() -> None:
    @cache
    def pages() -> list[Page]:
        return read_pages(arguments.pages) if arguments.pages else make_pages()

    @cache
    def slices() -> scores.Slices:
        return {
            name: cases for name, cases in build_slices(pages(), SLICE_SIZE, SEED).items() if cases
        }

    benchmarks: dict[str, Callable[[], None]] = {
        "accuracy": lambda: scores.accuracy(slices(), arguments.chart),
        "speed": lambda: scores.speed(slices()),
        "choosing": lambda: scores.choosing(slices()),
        "calibration": lambda: scores.calibration(slices()),
        "crawl": lambda: crawls.crawl_cost(slices()),
        "crawl-memory": lambda: crawls.crawl_memory(slices()),
        "start-up": crawls.start_up,
        "scaling": scaling.scaling,
        "worst-bodies": scaling.worst_bodies,
        "report": reports.report_time,
        "alarms": alarms.alarms,
        "probe": lambda: commands.probe_time(slices()),
        "fields": lambda: fields.fields(pages()),
        "table": lambda: exports.table_time(pages()),
        "table-memory": lambda: exports.table_memory(pages()),
        "cluster": lambda: commands.cluster_time(slices()),
        "archive": lambda: commands.archive_memory(slices()),
    }
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"{', '.join(benchmarks)} (default: the first three)",
    )
    parser.add_argument(
        "--pages", type=Path, help="a folder or zip file of your own labelled pages"
    )
    parser.add_argument("--chart", type=Path, help="draw the accuracy table in this new SVG file")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - benchmarks.keys():
        parser.error(f"no benchmark is named {', '.join(sorted(unknown))}")
    if arguments.chart and arguments.chart.exists():
        parser.error(f"{arguments.chart} exists")
    if arguments.pages:
        try:
            slices()
        except (OSError, ValueError, LookupError, BadZipFile) as error:
            parser.error(f"cannot read {arguments.pages}: {error!r}")
    for name in arguments.names or list(benchmarks)[:3]:
        benchmarks[name]()
        print()


if __name__ == "__main__":
    main()
