"""Settings for a process that is srl_nav's own. The library changes none of them in another program."""

import os

from threadpoolctl import threadpool_limits

# The sums are too small to gain from threads, which on a busy machine spin for minutes. With one, results
# do not depend on the core count either.
_THREADS = ("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def configure_process() -> None:
    """Call it before TensorFlow is imported. Child processes inherit it."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    if "OPENBLAS_NUM_THREADS" not in os.environ:
        threadpool_limits(1, "blas")  # NumPy's is loaded already
    for name, value in {
        "TF_CPP_MIN_LOG_LEVEL": "3",
        "TF_FORCE_GPU_ALLOW_GROWTH": "true",  # several nodes may share one GPU
        "TF_ENABLE_ONEDNN_OPTS": "1",  # convolutions train a third faster
        **dict.fromkeys(_THREADS, "1"),
    }.items():
        os.environ.setdefault(name, value)
