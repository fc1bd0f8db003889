"""Where a study's runs happen. Each executor takes a job and leaves its folder on this machine."""

import io
import logging
import multiprocessing
import os
import shutil
import signal
import socket
import tempfile
import threading
import zipfile
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path

from srl_nav.errors import SrlNavError
from srl_nav.experiments.study.jobs import Job
from srl_nav.process import configure_process
from srl_nav.storage.model import Model

_RETRIES = 3  # after a worker has died; a run that fails by itself would only fail again


class LocalCores:
    """A pool for each slot, since a process that is killed breaks its whole pool."""

    def __init__(self, slots: int | None) -> None:
        self.slots, self._thread = slots or len(os.sched_getaffinity(0)), threading.local()
        self._context = multiprocessing.get_context("spawn")
        self._alive, self._keeping_alive = self._context.Pipe(duplex=False)
        self._pools: list[ProcessPoolExecutor] = []

    def run(self, job: Job, folder: Path, start: Model | None) -> None:
        if not hasattr(self._thread, "pool"):
            self._thread.pool = ProcessPoolExecutor(1, self._context, _end_with, (self._alive,))
            self._pools.append(self._thread.pool)
        try:
            self._thread.pool.submit(_work, job, folder, start).result()
        except BrokenProcessPool:
            del self._thread.pool
            raise SrlNavError("its process was killed, perhaps for want of memory") from None

    def close(self) -> None:
        self._keeping_alive.close()  # an unfinished run goes on from its checkpoint
        for pool in self._pools:  # or Python's exit would race with a pool that is just breaking
            pool.shutdown()


class RayCluster:
    """Jobs and finished runs travel as bytes, so the machines need share no disk."""

    def __init__(self, address: str, slots: int | None) -> None:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        try:
            import ray
        except ImportError:
            raise SrlNavError('--cluster needs Ray: pip install ".[cluster]"') from None
        _require_listening(address)
        try:
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
            raise SrlNavError(f"--cluster {address}: {str(error).splitlines()[0]}") from None
        self._ray, self._remote = ray, ray.remote(max_retries=_RETRIES)(_work_and_pack)
        self.slots = slots or max(1, int(ray.cluster_resources().get("CPU", 0)))

    def run(self, job: Job, folder: Path, start: Model | None) -> None:
        try:
            packed = self._ray.get(self._remote.remote(job, start))
        except self._ray.exceptions.RayTaskError as error:
            raise error.cause from None
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as draft:
            zipfile.ZipFile(io.BytesIO(packed)).extractall(Path(draft, "run"))
            shutil.rmtree(folder, ignore_errors=True)  # an unfinished local attempt at the same run
            Path(draft, "run").rename(folder)

    def close(self) -> None:
        self._ray.shutdown()


def _require_listening(address: str) -> None:
    """Ray would keep trying for many minutes."""
    host, _, port = address.removeprefix("ray://").rpartition(":")
    try:
        if address != "auto":
            socket.create_connection((host, int(port)), timeout=10).close()
    except (OSError, ValueError, OverflowError):
        raise SrlNavError(
            f"--cluster {address}: expected auto, or the HOST:PORT of a running Ray head"
        ) from None


def _end_with(parent: Connection) -> None:
    """Ends this worker when the study closes the pipe, or dies."""

    def wait() -> None:
        parent.poll(None)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def _work(job: Job, folder: Path, start: Model | None) -> None:
    configure_process()
    from srl_nav.experiments.study.worker import run_job  # TensorFlow loads in the worker alone

    run_job(job, folder, start)


def _work_and_pack(job: Job, start: Model | None) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        _work(job, Path(scratch, "run"), start)
        return Path(shutil.make_archive(f"{scratch}/run", "zip", f"{scratch}/run")).read_bytes()
