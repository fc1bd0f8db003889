"""A map, with the encoder and the controller that a recipe gives it."""

from collections.abc import Callable

from srl_nav.floor.watch import NoWatch
from srl_nav.localization.localizer import Localizer
from srl_nav.localization.search import GlobalSearch
from srl_nav.localization.unmapped import TruePose
from srl_nav.mapping.map import Map
from srl_nav.navigation.agent import Agent, Tracker
from srl_nav.navigation.navigator import Navigator
from srl_nav.navigation.warm_up import warm_up_driving
from srl_nav.params.schema import Params
from srl_nav.planning.costmap import Costmap
from srl_nav.planning.keep_out import KeepOut
from srl_nav.policy.follower import Follower
from srl_nav.representation.place_encoder import Places
from srl_nav.sensing.observation import PLACEHOLDER
from srl_nav.storage.annotations import NO_ANNOTATIONS, Annotations


class MapAgent(Agent):
    """All its localizers and navigators share the one map, and what is derived from it."""

    state_size = 4

    def __init__(
        self,
        params: Params,
        place: Map,
        places: Places | None,
        new_controller: Callable[[], Follower] | None,
        new_watch: Callable[[], NoWatch] = NoWatch,
    ) -> None:
        self._new_watch = new_watch
        self.params, self.map, self.places = params, place, places
        self.has_policy, self._new_controller = (
            new_controller is not None,
            new_controller or (lambda: Follower(params)),
        )
        self.costmap = Costmap.of_map(place, self._new_controller().radius)
        self._search, self.annotations = GlobalSearch(place), NO_ANNOTATIONS

    def annotate(self, annotations: Annotations) -> None:
        if annotations.keep_out != self.annotations.keep_out:
            self.costmap = Costmap.of_map(self.map, self.costmap.radius, KeepOut(annotations.keep_out))
        self.annotations = annotations

    def new_localizer(self) -> Localizer:
        return Localizer(self.map, self._search, self.places, self.params.robot)

    def new_tracker(self, previous: Tracker | None = None) -> Localizer | TruePose:
        if self.params.sees_true_pose:
            return TruePose()
        localizer = self.new_localizer()
        if isinstance(previous, Localizer):
            localizer.take_over(previous)
        return localizer

    def new_pilot(self) -> Navigator:
        return Navigator(
            self.params,
            self.new_tracker,
            self._new_controller(),
            self.costmap,
            self.annotations,
            self._new_watch,
        )

    def warm_up_tracker(self) -> None:
        localizer = self.new_localizer()
        for step in range(2):
            localizer.update(PLACEHOLDER._replace(stamp=step))

    def warm_up_pilot(self) -> None:
        _ = self.costmap.floor, self.costmap.cost
        warm_up_driving(self.params, self._new_controller())
        self._new_watch().warm_up()
