"""The control: explore, map, localize, plan and follow the path, with no network."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from srl_nav.errors import FitError, InputError
from srl_nav.evaluation.trial import Trial
from srl_nav.experience.drive import Drive
from srl_nav.floor.watch import NoWatch
from srl_nav.localization.localizer import Localizer
from srl_nav.mapping.extension import extended, laid_onto
from srl_nav.mapping.map import Map
from srl_nav.navigation.agent import Agent
from srl_nav.navigation.exploring import Exploring
from srl_nav.navigation.map_agent import MapAgent
from srl_nav.navigation.swap import compare_maps
from srl_nav.planning.keep_out import KeepOut
from srl_nav.policy.follower import Follower
from srl_nav.representation.place_encoder import Places, with_unseen_patches
from srl_nav.sensing.observation import Observation
from srl_nav.storage.annotations import FILE_NAME
from srl_nav.storage.checkpoint import Arrays
from srl_nav.storage.model import Model
from srl_nav.training.joining import Mapped
from srl_nav.training.learners.base import Learner, Progress
from srl_nav.training.learners.mapping import MappingLearner
from srl_nav.training.map_fitting import frame_of, map_drive, share_placed
from srl_nav.training.recipe import Recipe

if TYPE_CHECKING:
    from srl_nav.bags.bag import Bag
    from srl_nav.bags.topics import TopicChoice
    from srl_nav.sim.env import SimulatorName
    from srl_nav.sim.world import World

Report = dict[str, float]
_ELSEWHERE = "its model cannot place this drive; it is another room, or too much has changed"


class Classical(Recipe):
    """The default recipe fills in the methods that here do without a network.

    The bag readers and the simulator are imported on use, as a robot that only drives lacks their packages.
    """

    looks_around = False

    def places(self, model: Model) -> Places | None:
        return None

    def controller(self, model: Model) -> Callable[[], Follower] | None:
        return partial(Follower, model.params)

    def learn_places(self, mapped: Mapped, effort: float, progress: Progress) -> tuple[Arrays, Report]:
        return {}, {}

    def driving_network(self, start: Model | None) -> Arrays:
        return {}

    def floor_watch(self, arrays: Mapping[str, np.ndarray]) -> Callable[[], NoWatch]:
        return NoWatch

    def agent(self, model: Model, spare: Agent | None = None) -> MapAgent:
        with model.being_read():
            place = Map.from_arrays(model.arrays, model.params.robot.lidar)
            agent = MapAgent(
                model.params,
                place,
                self.places(model),
                self.controller(model),
                self.floor_watch(model.arrays),
            )
        agent.annotate(self.annotations)
        return agent

    def model_on(self, place: Map) -> Model:
        return Model(self.params, place.arrays() | self.driving_network(None))

    def require_can_start(self, start: Model | None) -> None:
        super().require_can_start(start)
        self.driving_network(start)

    def learner(self, progress: Progress) -> Learner:
        return MappingLearner(self.params, progress, self._fit)

    def driver(self, start: Model | None = None) -> Exploring:
        old = self.agent(start.encoder_only()) if start and not self.params.sees_true_pose else None
        return Exploring(
            self.params,
            self.looks_around,
            KeepOut(self.annotations.keep_out),
            old,
            self.floor_watch(start.arrays if start else {}),
        )

    def read(self, bags: Sequence[Bag], choice: TopicChoice, progress: Progress) -> Drive:
        if self.params.sees_true_pose:
            raise InputError(
                "representation.method: bags serve motion, classical and priors, not ground_truth"
            )
        from srl_nav.bags.drives import read_drive

        return read_drive(bags, self.params, choice, print, progress=progress)

    def fit_encoder(self, recorded: Drive, like: Model | None, progress: Progress) -> tuple[Model, str]:
        """Home is the first pose of the drive, or that of `like`."""
        if recorded.robot and recorded.robot != self.params.robot:
            own = type(self)(self.params.model_copy(update={"robot": recorded.robot}), self.annotations)
            return own.fit_encoder(recorded, like, progress)
        mapped = self.map_of(recorded, progress)
        if like is None:
            model, report = self._encoder_for(mapped.seen_from(mapped.first_pose()), 1.0, progress)
        elif extension := self._extension(like, recorded, mapped, 1.0, progress):
            model, report = extension
        else:
            raise FitError(f"--like: {_ELSEWHERE}")
        score = "Mapped {floor:.0f} m2 from {keyframes:,} keyframes, using {used:.0%} of the drive."
        if "camera_pitch" in report:
            score += " The camera is {camera_height:.3f} m up, and tilted up by {camera_pitch:.3f} rad."
        if "told_apart" in report:
            score += (
                " Held-out views: told from {told_apart:.0%} of other places, mistaken for {mistaken:.1%}."
            )
        return model, "\n".join([*mapped.left_out, score.format(**report)])

    def map_of(self, drive: Drive, progress: Progress, from_home: Sequence[int] = ()) -> Mapped:
        robot = drive.robot or self.params.robot
        return map_drive(drive, from_home, robot, partial(self._localizer_in, progress), progress)

    def fit_policy(self, recorded: Drive, encoder: Model, progress: Progress) -> tuple[Model, str]:
        agent = self.agent(encoder.encoder_only())
        placed = share_placed(agent.new_localizer(), recorded)
        arrays = {**encoder.encoder_only().arrays, **self.driving_network(encoder)}
        arrays.pop(FILE_NAME, None)  # the run gets it as a file
        return Model(self.params, arrays), f"The map explains {placed:.0%} of the drive's scans."

    def _fit(
        self, drive: Drive, from_home: list[int], start: Model | None, effort: float, progress: Progress
    ) -> tuple[Model, Report]:
        if start and self.params.representation.frozen and not self.params.sees_true_pose:
            model = start.encoder_only()
            report = {"placed": share_placed(self.agent(model).new_localizer(), drive)}
        else:
            mapped = self.map_of(drive, progress, from_home)
            if start and (extension := self._extension(start, drive, mapped, effort, progress)):
                model, report = extension
            elif start and (self.annotations or self.params.task.frame == "world"):
                raise FitError(f"--from: {_ELSEWHERE}. Its places and goals would move; train without it")
            else:
                model, report = self._encoder_for(mapped, effort, progress)
        return Model(self.params, {**model.arrays, **self.driving_network(start)}), report

    def _encoder_for(self, mapped: Mapped, effort: float, progress: Progress) -> tuple[Model, Report]:
        encoder, report = self.learn_places(mapped, effort, progress)
        facts = {"floor": mapped.map.floor_area, "keyframes": len(mapped.keyframes), "used": mapped.used}
        return Model(self.params, mapped.map.arrays() | encoder), facts | report

    def _extension(
        self, old: Model, drive: Drive, mapped: Mapped, effort: float, progress: Progress
    ) -> tuple[Model, Report] | None:
        """None if the old model cannot place the drive."""
        agent = self.agent(old)
        if (home := frame_of(agent.new_localizer(), drive, mapped)) is None:
            return None
        before = agent.map
        mapped = mapped._replace(map=laid_onto(before, mapped.seen_from(home).map))
        model, report = self._encoder_for(mapped, effort, progress)
        place = extended(before, mapped.map)
        arrays = {**with_unseen_patches(model.arrays, old.arrays), **place.arrays()}
        return Model(self.params, arrays), report | {
            "floor": place.floor_area,
            "old_floor": before.floor_area,
        }

    def _localizer_in(self, progress: Progress, mapped: Mapped) -> Callable[[], Localizer]:
        return self.agent(
            self._encoder_for(mapped, self.params.motion.refit_effort, progress)[0]
        ).new_localizer

    def _trials(self, agent: MapAgent, world: World, seeds: list[int], sim: SimulatorName) -> Iterator[Trial]:
        from srl_nav.evaluation.trials import run_trips

        return run_trips(agent, world, self.params, seeds, sim)

    def _compare(self, old: MapAgent, new: MapAgent, recent: Sequence[Observation]) -> str:
        return compare_maps(old, new, recent)
