"""The thesis's agent with its networks in Keras, to be trained."""

import numpy as np

from srl_nav.navigation.state_agent import StateAgent
from srl_nav.networks import inference, keras, load_weights, weights_of
from srl_nav.params.schema import Params
from srl_nav.policy.double_dqn import build_q_network
from srl_nav.policy.q_policy import QPolicy, q_inputs
from srl_nav.representation.encoder import GroundTruth
from srl_nav.representation.thesis_network import KerasEncoder
from srl_nav.storage.model import Model


class TrainableAgent(StateAgent):
    policy: QPolicy

    def __init__(self, params: Params, rng: np.random.Generator) -> None:
        self.params, self.encoder = (
            params,
            GroundTruth() if params.sees_true_pose else KerasEncoder(params.representation, rng),
        )
        self.q_network = self.new_q_network(rng)
        super().__init__(params, self.encoder, QPolicy(params, inference(self.q_network)))

    @classmethod
    def blank(cls, params: Params) -> "TrainableAgent":
        """An untrained one."""
        return cls(params, np.random.default_rng(0))

    def new_q_network(self, rng: np.random.Generator) -> keras.Model:
        inputs, actions = q_inputs(self.params, self.encoder.state_size), len(self.params.task.speeds)
        return build_q_network(inputs, self.params.policy.hidden, actions, rng)

    def load(self, model: Model) -> "TrainableAgent":
        """Take the weights of a model of the same build, which may be an encoder alone."""
        with model.being_read():
            self.encoder.load(model.arrays)
            if model.has_policy:
                load_weights(self.q_network, model.arrays, "q")
        return self

    def to_model(self) -> Model:
        return Model(self.params, self.encoder.arrays() | weights_of(self.q_network, "q"))
