"""The supervisor's recorded steps, which the thesis's priors need for their rewards."""

from collections.abc import Callable, Sequence

from srl_nav.bags.bag import Bag
from srl_nav.bags.topics import choose, topics_of
from srl_nav.bags.types import TRANSITION
from srl_nav.errors import InputError
from srl_nav.experience.transition import Transition

MAX_STEPS = 100_000


def read_transitions(
    bags: Sequence[Bag], topic_name: str | None, say: Callable[[str], None]
) -> list[Transition]:
    """The exact steps of all bags, with episodes numbered anew so that none spans two bags."""
    steps: list[Transition] = []
    episode = -1
    for bag in bags:
        topics = topics_of(bag, TRANSITION)
        if not topics:
            raise InputError(f"{bag.path}: it has no Transition messages; record:= and `collect` add them")
        topic, recorded, first = choose(bag, topics, topic_name, "--transition-topic"), None, len(steps)
        for message in bag.messages(*topic):
            episode, recorded = episode + (message.episode != recorded), message.episode
            if message.exact:
                steps.append(Transition.from_message(message)._replace(episode=episode))
            if len(steps) > MAX_STEPS:
                raise InputError(f"the bags hold over {MAX_STEPS:,} steps, the limit; give fewer splits")
        dropped = bag.counts[topic] - (len(steps) - first)
        say(f"{bag.path}: {len(steps) - first:,} steps on {topic.name}; {dropped:,} inexact ones dropped")
        for note in bag.notes:
            say(f"  {note}")
    return steps
