"""Makes the runs of a study that are not finished yet."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from pathlib import Path

from srl_nav.errors import SrlNavError
from srl_nav.experiments.study.executors import LocalCores, RayCluster
from srl_nav.experiments.study.jobs import Job
from srl_nav.experiments.study.results import read_result
from srl_nav.storage.run_folder import Run


def run_jobs(
    jobs: Sequence[Job], runs: Path, executor: LocalCores | RayCluster, say: Callable[[str], None]
) -> dict[str, str]:
    """Returns why runs failed, by their key. One failure stops only the runs that need its encoder."""
    missing = {job.key: job for job in jobs if read_result(job.folder_in(runs)) is None}
    say(f"{len(jobs)} runs, of which {len(missing)} are still to do")
    futures: dict[str, Future] = {}
    failures = {}

    def run(job: Job) -> None:
        start = None
        if job.source:
            if job.source.key in futures and futures[job.source.key].exception():
                raise SrlNavError(f"it needs the encoder of {job.source.cell}, which failed")
            start = Run.open(job.source.folder_in(runs)).load_model().encoder_only()
        executor.run(job, job.folder_in(runs), start)

    threads = ThreadPoolExecutor(executor.slots)
    try:
        for key, job in missing.items():
            futures[key] = threads.submit(run, job)
        keys = {future: key for key, future in futures.items()}
        for number, future in enumerate(as_completed(keys), 1):
            job, error = missing[keys[future]], future.exception()
            if error:
                failures[job.key] = str(error) if isinstance(error, SrlNavError) else repr(error)
            outcome = f"failed: {failures[job.key]}" if error else "done"
            say(f"{number}/{len(missing)} {job.cell}, seed {job.seed}: {outcome}")
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        executor.close()
    return failures
