"""What training, scoring and the nodes ask of a recipe. `srl_nav.recipes` has the recipes themselves."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from srl_nav.errors import InputError
from srl_nav.evaluation.trial import Trial
from srl_nav.mapping.map import Map
from srl_nav.navigation.agent import Agent
from srl_nav.navigation.swap import with_encoder
from srl_nav.params.schema import Params
from srl_nav.sensing.observation import Observation
from srl_nav.storage.annotations import NO_ANNOTATIONS, Annotations
from srl_nav.storage.model import Model
from srl_nav.task.decision import Decision
from srl_nav.task.seeds import Purpose, episode_seed
from srl_nav.training.learners.base import Learner, Progress
from srl_nav.training.transfer import require_transferable

if TYPE_CHECKING:
    from srl_nav.bags.bag import Bag
    from srl_nav.bags.topics import TopicChoice
    from srl_nav.sim.env import SimulatorName
    from srl_nav.sim.world import World


class TrainingDriver(Protocol):
    """Chooses the commands while the robot gathers experience."""

    def begin(self, episode: int, at_home: bool) -> None: ...

    def step(self, observation: Observation, greedy: Callable[[], Decision] | None) -> Decision:
        """`greedy` asks the agent, once there is one worth asking."""


class Recipe(ABC):
    def __init__(self, params: Params, annotations: Annotations = NO_ANNOTATIONS) -> None:
        self.params, self.annotations = params, annotations

    @abstractmethod
    def agent(self, model: Model, spare: Agent | None = None) -> Agent:
        """`spare` is one that is no longer needed, and may be refilled."""

    def require_can_start(self, start: Model | None) -> None:
        """Refuse now what would otherwise fail after the drive."""
        require_transferable(start, self.params)
        if self.annotations and not self.params.makes_map:
            raise InputError("places and keep-out zones need a recipe with a map: default or classical")

    def model_on(self, place: Map) -> Model:
        """One that drives on a user's own map."""
        raise InputError("a map of your own needs a recipe that has one: default or classical")

    @abstractmethod
    def learner(self, progress: Progress) -> Learner: ...

    @abstractmethod
    def driver(self, start: Model | None = None) -> TrainingDriver:
        """`start` is the model that the run began from."""

    @abstractmethod
    def read(self, bags: Sequence[Bag], choice: TopicChoice, progress: Progress) -> Any:
        """What `fit_encoder` and `fit_policy` learn from."""

    @abstractmethod
    def fit_encoder(self, recorded: Any, like: Model | None, progress: Progress) -> tuple[Model, str]:
        """The model, and a line on how good it is."""

    @abstractmethod
    def fit_policy(self, recorded: Any, encoder: Model, progress: Progress) -> tuple[Model, str]: ...

    def trials(
        self,
        agent: Agent,
        world: World,
        episodes: int,
        seed: int = 0,
        purpose: Purpose = Purpose.EVALUATION,
        sim: SimulatorName = "builtin",
    ) -> Iterator[Trial]:
        """Under this recipe's parameters, which may differ from the agent's in the task and the simulator."""
        return self._trials(
            agent, world, [episode_seed(purpose, seed, number) for number in range(episodes)], sim
        )

    def vet(self, current: Model, candidate: Model, recent: Sequence[Observation]) -> tuple[Model, str]:
        """The model to swap in and what was found, or an error that says why it is refused."""
        combined = with_encoder(current, candidate)
        return combined, self._compare(self.agent(current), self.agent(combined), recent)

    @abstractmethod
    def _trials(self, agent: Any, world: World, seeds: list[int], sim: SimulatorName) -> Iterator[Trial]: ...

    @abstractmethod
    def _compare(self, old: Any, new: Any, recent: Sequence[Observation]) -> str: ...
