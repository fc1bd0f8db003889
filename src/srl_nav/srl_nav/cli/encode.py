"""`srl-nav encode`."""

from pathlib import Path
from typing import Annotated

import typer

from srl_nav.cli.bag_input import TopicOption, open_bags, require_new_file
from srl_nav.errors import InputError


def encode(
    model: Annotated[Path, typer.Argument(metavar="MODEL|RUN", help="A model file or a run folder.")],
    bag: Annotated[Path, typer.Argument(help="A bag folder, or one storage file.")],
    out: Annotated[Path, typer.Option(help="A new CSV file: stamp, s0, s1, ..., sure")],
    scan_topic: TopicOption = None,
    odom_topic: TopicOption = None,
    image_topic: TopicOption = None,
) -> None:
    """Write the state at each scan of a recording, as the encoder node would give it."""
    from srl_nav.bags.recording import Recording
    from srl_nav.bags.topics import TopicChoice, find_sensors
    from srl_nav.cli.progress import ProgressDisplay
    from srl_nav.recipes import agent_of
    from srl_nav.sensing.synchroniser import SECOND
    from srl_nav.storage.atomic import write_atomically
    from srl_nav.storage.run_folder import model_at

    require_new_file(out)
    stored = model_at(model)
    if stored.params.sees_true_pose:
        raise InputError(f"{model}: its state is the true pose, which a bag does not hold")
    with open_bags([bag]) as (opened,), ProgressDisplay() as display:
        choice = TopicChoice(scan_topic, odom_topic, image_topic)
        topics = find_sensors(opened, choice, "camera" in stored.params.representation.sensors)

        agent, stream = agent_of(stored), Recording(opened, topics, stored.params.robot)
        tracker, rows, unsure = agent.new_tracker(), [], 0
        for stamp, observation in stream:
            estimate = tracker.update(observation)
            values = [f"{stamp // SECOND}.{stamp % SECOND:09d}", *estimate.state, int(not estimate.trouble)]
            rows.append(",".join(map(str, values)))
            unsure += bool(estimate.trouble)
            display.show("Encoding", len(rows) / opened.counts[topics.scan])
    dropped = "".join(f"; {count:,} scans dropped: {reason}" for reason, count in stream.dropped.items())
    if not rows:
        raise InputError(f"{bag}: no usable scan{dropped}")
    if unsure == len(rows):
        raise InputError(f"{bag}: no state can be trusted: {estimate.trouble}")
    heading = ",".join(["stamp", *(f"s{index}" for index in range(agent.state_size)), "sure"])
    write_atomically(out, "\n".join([heading, *rows, ""]).encode())
    doubt = f"; {unsure:,} are guesses, made while the pose was unknown" if unsure else ""
    print("; ".join([f"Wrote {len(rows):,} states to {out}{doubt}{dropped}", *stream.notes, *opened.notes]))
