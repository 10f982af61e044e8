"""`cvcl process`."""

import contextlib
import itertools
import logging
import os
import sys
from collections import Counter
from collections.abc import Generator, Sequence
from typing import Any

import click

import cvcl.cli.steps  # noqa: F401 (fills STEPS)
from cvcl.cli import options, paths
from cvcl.cli.job import Job, Outcome
from cvcl.cli.paths import Task
from cvcl.cli.report import cause_of, complain
from cvcl.cli.signals import deferred_interrupts, stopping_on_sigterm
from cvcl.cli.sources import Layer
from cvcl.cli.step import STEPS, Call, split
from cvcl.core.utility import getNumberOfCPUs
from cvcl.imgcodecs.atomic import remove_drafts
from cvcl.imgcodecs.formats import BY_EXTENSION, extension_of

Outcomes = Generator[tuple[Task, Outcome], None, None]


class _Process(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own, calls = split(ctx, args)
        rest = super().parse_args(ctx, own)
        ctx.params["calls"] = tuple(calls)
        return rest

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Steps (`cvcl process STEP --help` shows an example)"):
            formatter.write_dl([(name, STEPS[name].command.get_short_help_str(100)) for name in sorted(STEPS)])


def _extension(text: str) -> str:
    extension = "." + text.lower().removeprefix(".")
    if extension not in paths.EXTENSIONS:
        raise ValueError(f"{text!r} is not one of {', '.join(each[1:] for each in paths.EXTENSIONS)}")
    return extension


@click.command(cls=_Process, options_metavar="-i IN -o OUT [OPTIONS] [STEP [ARGS]]...", no_args_is_help=True)
@click.option(
    "-i", "--input", "names", multiple=True, required=True, metavar="PATH", help="A file, folder or glob; repeatable."
)
@click.option("-o", "--output", metavar="PATH", help="A file, or a folder in which the inputs' tree is kept.")
@click.option(
    "--format", "extension", type=_extension, metavar="EXT", help="Convert: jpg, png, tif, webp, avif, nv12, ..."
)
@click.option("--quality", type=click.IntRange(1, 100), help="For JPEG, WebP and AVIF.  [default: 95; WebP lossless]")
@click.option("--strip", is_flag=True, help="Leave out EXIF data: dates, camera and place.")
@click.option("--in-place", is_flag=True, help="Allow overwriting the inputs; -o may then be left out.")
@click.option("--skip-existing", is_flag=True, help="Leave outputs that exist, to resume a job.")
@click.option("-j", "--jobs", type=click.IntRange(1, 256), help="Files in work at once.  [default: one for each core]")
@click.option("--scheduler", metavar="ADDRESS", help="Spread the files over this Dask cluster.")
@options.size_option
@options.max_pixels_option
@options.device_option
@click.pass_context
def process(
    ctx: click.Context,
    names: Sequence[str],
    output: str | None,
    extension: str | None,
    quality: int | None,
    strip: bool,
    in_place: bool,
    skip_existing: bool,
    jobs: int | None,
    scheduler: str | None,
    raw_size: tuple[int, int] | None,
    max_pixels: int | None,
    calls: tuple[Call, ...],
) -> None:
    """Run steps on images, fused into as few kernels as pays.

    Levels and colours are on a scale of 0 to 255, whatever an image's depth.

    \b
    Examples:
      cvcl process -i photo.jpg -o out.png gray gamma 2.2 border 16
      cvcl process -i photos -o small --format jpg resize 1600x1600 --fit sharpen
      cvcl process -i frame.nv12 --size 1920x1080 -o input.png letterbox 640
    """
    if output == "" or (output is None and not in_place):
        raise click.UsageError("give an output with -o, or overwrite the inputs with --in-place")
    if output == "-":
        raise click.UsageError("-o - is not supported: name a file or a folder")
    if scheduler is not None and (in_place or jobs):
        # A cluster repeats the work of a worker that dies, which in place would apply the steps twice.
        raise click.UsageError("--scheduler cannot be combined with --in-place or --jobs")
    output = output and os.path.expanduser(output)
    inputs = paths.gather(names, raw_size is not None, output)
    layers = [each.path for call in calls for each in call.arguments.values() if isinstance(each, Layer)]
    tasks = paths.checked(paths.pair(inputs, output, extension, in_place), layers, in_place)
    _check_options(tasks, quality, skip_existing and in_place)
    for problem in inputs.problems:
        complain(problem)
    todo = [task for task in tasks if not (skip_existing and os.path.isfile(task.target))]
    job = Job(calls, quality, strip, raw_size, max_pixels)
    written = 0
    if todo:
        written = _follow(
            _in_threads(job, todo, jobs) if scheduler is None else _on_cluster(job, todo, scheduler), len(todo)
        )
        remove_drafts([task.target for task in todo])
    failed = len(todo) - written + len(inputs.problems)
    if len(tasks) > 1 or inputs.others:
        complain(_summary(written, len(tasks) - len(todo), failed, inputs.others))
    ctx.exit(1 if failed else 0)


def _check_options(tasks: Sequence[Task], quality: int | None, resumes_in_place: bool) -> None:
    written = [BY_EXTENSION.get(each) for each in {extension_of(task.target) for task in tasks}]
    if quality is not None and tasks and not any(each and each.quality for each in written):
        raise click.UsageError("--quality is for JPEG, WebP and AVIF output; choose one with --format")
    if resumes_in_place and any(paths.identity(source) == paths.identity(target) for source, target in tasks):
        raise click.UsageError("--skip-existing cannot tell which files were already overwritten by --in-place")


def _summary(written: int, skipped: int, failed: int, others: Sequence[str]) -> str:
    kinds = Counter(os.path.splitext(each)[1].lower() or "no extension" for each in others)
    ignored = f"ignored ({', '.join(kind for kind, _ in kinds.most_common(5))})"
    counts = {"already there": skipped, "failed": failed, ignored: len(others)}
    return ", ".join([f"{written} written", *(f"{count} {what}" for what, count in counts.items() if count)])


def _follow(outcomes: Outcomes, total: int) -> int:
    """Report each file as it ends, and return how many were written."""
    written = 0
    bar: Any = click.progressbar(
        length=total, show_pos=True, file=sys.stderr, hidden=total < 2 or not sys.stderr.isatty()
    )
    with stopping_on_sigterm(), contextlib.closing(outcomes), bar:
        for task, outcome in outcomes:
            if outcome.remark:
                complain(f"{task.source}: {outcome.remark}")
            written += outcome.written
            bar.update(1)
    return written


def _in_threads(job: Job, tasks: Sequence[Task], jobs: int | None) -> Outcomes:
    """Each thread takes a file all the way. Codecs and the device release the GIL, so the stages overlap."""
    from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

    threads = jobs or getNumberOfCPUs()
    options.start_device()
    pool, waiting = ThreadPoolExecutor(threads, "cvcl-file"), iter(tasks)
    with deferred_interrupts() as interrupts:

        def start(task: Task) -> Outcome | None:
            # After Ctrl-C, the files that have begun are finished, and no others start.
            return None if interrupts else job(task)

        try:
            running = {pool.submit(start, task): task for task in itertools.islice(waiting, 2 * threads)}
            while running and not interrupts:
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    running |= {pool.submit(start, task): task for task in itertools.islice(waiting, 1)}
                    task = running.pop(future)
                    if outcome := future.result():
                        yield task, outcome
        finally:
            pool.shutdown(cancel_futures=True)


def _on_cluster(job: Job, tasks: Sequence[Task], address: str) -> Outcomes:
    from cvcl.distributed.cluster import map_items

    whole = [Task(os.path.abspath(source), os.path.abspath(target)) for source, target in tasks]
    with contextlib.ExitStack() as stack:
        # Dask logs tracebacks for the same events that are reported here in a line.
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        results = stack.enter_context(
            contextlib.closing(map_items(address, job, whole, options.chosen_device(), complain))
        )
        for index, result in results:
            yield tasks[index], result if isinstance(result, Outcome) else Outcome(False, cause_of(result))
