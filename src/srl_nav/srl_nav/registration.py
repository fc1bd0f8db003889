"""Registers the environments as soon as Gymnasium is imported, before or after this package.

Importing it here would double the time of `--help`, and the robot's computer does not have it.
"""

import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


def register_with_gymnasium() -> None:
    if sys.modules.get("gymnasium"):
        _register(sys.modules["gymnasium"])
    else:
        sys.meta_path.insert(0, _AfterImport())


def _register(gymnasium: ModuleType) -> None:
    gymnasium.register(
        "srl_nav/Navigation-v0",
        "srl_nav.sim.env:NavigationEnv",
        vector_entry_point="srl_nav.sim.vector_env:NavigationVectorEnv",
    )
    for name in ("SimpleNavigation", "ExtendedNavigation", "SlotCars"):
        gymnasium.register(f"srl_nav/{name}-v0", f"srl_nav.experiments.toy.envs:{name}")


class _AfterImport:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name == "gymnasium" else None
        if spec:
            execute = spec.loader.exec_module

            def execute_and_register(module: ModuleType) -> None:
                execute(module)
                _register(module)

            spec.loader.exec_module = execute_and_register
        return spec
