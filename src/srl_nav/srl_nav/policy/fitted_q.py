"""Neural fitted Q-iteration (Riedmiller, 2005): regress on one fixed set of steps, again and again."""

from collections.abc import Callable

import numpy as np

from srl_nav.networks import Adam, compiled, inference, keras, layer_seed, tf

_HIDDEN = (30, 30)
_GAMMA = 0.9
_ITERATIONS, _BATCHES, _BATCH_SIZE = 30, 200, 128
_LEARNING_RATE = 0.02


def fit_q(
    states: np.ndarray,
    actions: np.ndarray,
    rewards: np.ndarray,
    commands: np.ndarray,
    rng: np.random.Generator,
) -> Callable[[np.ndarray], np.ndarray]:
    """Q for a batch of states. `states` is one unbroken run, a row longer than `actions`.

    The action's command is an input, so that what is learned of one action carries over to similar ones.
    """
    mean, scale = states.mean(axis=0), np.sqrt(states.var(axis=0).max()) + 1e-9
    commands = ((commands - commands.mean(axis=0)) / commands.std(axis=0)).reshape(len(commands), -1)
    inputs = [keras.Input(states.shape[1:]), keras.Input(commands.shape[1:])]
    output = keras.layers.Concatenate()(inputs)
    for size, activation in (*((size, "sigmoid") for size in _HIDDEN), (1, None)):
        start = keras.initializers.GlorotUniform(layer_seed(rng))
        output = keras.layers.Dense(size, activation, kernel_initializer=start)(output)
    network = keras.Model(inputs, output)
    optimiser, run, commands = (
        Adam([network], _LEARNING_RATE),
        inference(network),
        commands.astype(np.float32),
    )

    def normalised(rows: np.ndarray) -> np.ndarray:
        return ((rows - mean) / scale).astype(np.float32)

    def q_values(rows: np.ndarray) -> np.ndarray:
        rows = normalised(rows)
        return np.hstack([run(rows, np.tile(command, (len(rows), 1))) for command in commands])

    def descend(s_tm1: tf.Tensor, a_tm1: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(network([s_tm1, a_tm1])[:, 0] - targets))
        optimiser.descend(tape, loss)
        return loss

    step, s_tm1 = compiled(descend), normalised(states[:-1])
    rewards = rewards / (np.abs(rewards).max() + 1e-9)
    for iteration in range(_ITERATIONS):
        optimiser.learning_rate.assign(_LEARNING_RATE * min(1.0, 3 * (1 - iteration / _ITERATIONS)))
        targets = (rewards + _GAMMA * q_values(states[1:]).max(axis=1)).astype(np.float32)
        for rows in rng.integers(len(actions), size=(_BATCHES, _BATCH_SIZE)):
            step(s_tm1[rows], commands[actions[rows]], targets[rows])
    return q_values
