"""Faults that a user can mend."""


class SrlNavError(Exception):
    """Its message is one line that names the cause, shown without a traceback."""


class InputError(SrlNavError, ValueError):
    """A file, parameter or argument cannot be used."""


class FitError(SrlNavError):
    """The experience so far yields no model that is safe to drive on."""


class SimulatorError(SrlNavError):
    """Gazebo is missing, has hung or has crashed."""
