import pytest

from srl_nav.errors import InputError
from srl_nav_nodes.bringup.launching import plan_remote, plan_robot, plan_simulation


def file_of(folder, text):
    (folder / "mine.yaml").write_text(f"/**:\n  ros__parameters:\n    {text}\n")
    return str(folder / "mine.yaml")


def test_a_robot_trains_for_the_steps_that_a_file_names(tmp_path):
    arguments = {
        "mode": "train",
        "run": str(tmp_path / "run"),
        "params": file_of(tmp_path, "training: {steps: 10000}"),
    }
    assert plan_remote(arguments).params.step_limit == 10_000


def test_in_drive_mode_a_file_changes_how_it_drives_or_is_refused(trained_run, tmp_path):
    drive = {"mode": "drive", "run": str(trained_run.path)}
    plan = plan_simulation(
        drive | {"params": file_of(tmp_path, "navigation: {patience: 5}\n    robot: {radius: 0.24}")}
    )
    assert plan.values["navigation.patience"] == 5
    own = plan_simulation(drive | {"params": str(trained_run.path / "params.yaml")})
    assert own.params == plan_simulation(drive).params
    for arguments, cause in (
        ({"params": "classical"}, "representation.method: the run was trained with motion"),
        (
            {"params": file_of(tmp_path, "robot: {radius: 0.3}")},
            "robot.radius: the run was trained with 0.24",
        ),
        ({"set": "motion.batches=5"}, "motion.batches: it is not read by mode:=drive"),
        ({"steps": "5"}, "steps: it is for training"),
        ({"seed": "5"}, "seed: it is for training"),
    ):
        with pytest.raises(InputError, match=cause):
            plan_simulation(drive | arguments)


def test_a_robot_refuses_what_only_a_simulator_or_a_learner_reads(trained_run):
    with pytest.raises(InputError, match=r"sim\.light: it is not read by a real robot"):
        plan_remote({"run": str(trained_run.path), "set": "sim.light=0.5"})
    with pytest.raises(InputError, match=r"navigation\.patience: it is not read by the robot's own nodes"):
        plan_robot({"set": "navigation.patience=5"})
