"""What processes and their children take of the machine."""

import time

import psutil


class Usage:
    def __init__(self, processes):
        parents = [psutil.Process(each.pid) for each in processes]
        self._processes = [*parents, *(child for parent in parents for child in parent.children())]
        self._began = time.monotonic(), self._cpu_seconds()

    def cores(self):
        """Since it was made."""
        return round((self._cpu_seconds() - self._began[1]) / (time.monotonic() - self._began[0]), 3)

    def megabytes(self):
        """`in_use` counts a file that several have mapped once, and in full, whoever else has it."""
        own, shared = 0, {}
        for process in self._processes:
            for part in process.memory_maps():
                own += part.anonymous
                shared[part.path] = max(shared.get(part.path, 0), part.rss - part.anonymous)
        summed = sum(process.memory_info().rss for process in self._processes)
        return {"in_use_mb": round((own + sum(shared.values())) / 1e6), "summed_mb": round(summed / 1e6)}

    def _cpu_seconds(self):
        return sum(sum(process.cpu_times()[:2]) for process in self._processes)
