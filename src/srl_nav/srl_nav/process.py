"""Settings for a process that is srl_nav's own. The library changes none of them in another program."""

import os


def configure_process() -> None:
    """Call it before TensorFlow is imported. Child processes inherit it."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    for name, value in {
        "TF_CPP_MIN_LOG_LEVEL": "3",
        "TF_FORCE_GPU_ALLOW_GROWTH": "true",  # several nodes may share one GPU
        "TF_ENABLE_ONEDNN_OPTS": "1",  # convolutions train a third faster
        # The networks are too small to gain from threads, and results then do not depend on the core count.
        "TF_NUM_INTRAOP_THREADS": "1",
        "TF_NUM_INTEROP_THREADS": "1",
    }.items():
        os.environ.setdefault(name, value)
