"""`srl-nav fit-encoder` and `srl-nav fit-policy`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from srl_nav.cli.bag_input import BagsArgument, TopicOption, open_bags, read_drive, require_new_file
from srl_nav.cli.options import SeedOption, SetOption, seeded
from srl_nav.errors import InputError

if TYPE_CHECKING:
    from srl_nav.bags.bag import Bag
    from srl_nav.bags.topics import TopicChoice
    from srl_nav.params.schema import Params


def fit_encoder(
    bags: BagsArgument,
    out: Annotated[Path, typer.Option(help="A new model file.")],
    params: Annotated[str | None, typer.Option(help="default, thesis, burger or a parameter file.")] = None,
    sensors: Annotated[
        str | None, typer.Option(help="camera,lidar or one of them; by default all in the bags.")
    ] = None,
    like: Annotated[
        Path | None, typer.Option(help="A run or model whose parameters and frame to keep.")
    ] = None,
    settings: SetOption = None,
    seed: SeedOption = None,
    scan_topic: TopicOption = None,
    odom_topic: TopicOption = None,
    image_topic: TopicOption = None,
    transition_topic: TopicOption = None,
) -> None:
    """Fit an encoder to recordings."""
    from srl_nav.bags.topics import TopicChoice, has_camera
    from srl_nav.cli.progress import ProgressDisplay
    from srl_nav.params.loading import load_params, override, parse_settings
    from srl_nav.storage.run_folder import model_at

    if like and params:
        raise InputError("--like brings its own parameters; change them with --set, not --params")
    require_new_file(out)
    earlier = model_at(like) if like else None
    overrides = (
        parse_settings(settings or [])
        | seeded(seed)
        | ({"representation.sensors": sensors} if sensors else {})
    )
    resolved = override(earlier.params if earlier else load_params(params or "default"), overrides)
    if earlier and earlier.params.representation.method != resolved.representation.method:
        raise InputError(
            f"--like {like}: its method is {earlier.params.representation.method}, and must stay so"
        )
    with open_bags(bags) as opened:
        may_drop_camera = resolved.practises and "representation.sensors" not in overrides
        without_camera = may_drop_camera and not all(map(has_camera, opened))
        if without_camera:
            resolved = override(resolved, {"representation.sensors": ["lidar"]})
        data, offline = _read(
            opened, resolved, TopicChoice(scan_topic, odom_topic, image_topic), transition_topic
        )
    if without_camera:
        print("Not every bag has a camera, so the encoder uses the lidar alone.")
    with ProgressDisplay() as display:
        model, score = offline.fit_encoder(data, resolved, earlier, display.show)
    model.save(out)
    print(f"{score}\nSaved {out}")


def fit_policy(
    bags: BagsArgument,
    encoder: Annotated[Path, typer.Option(help="A model from fit-encoder, or a run.")],
    out: Annotated[Path, typer.Option(help="A new run folder.")],
    settings: SetOption = None,
    seed: SeedOption = None,
    scan_topic: TopicOption = None,
    odom_topic: TopicOption = None,
    image_topic: TopicOption = None,
    transition_topic: TopicOption = None,
) -> None:
    """Fit a policy for an encoder, and make a run of the two."""
    from srl_nav.bags.topics import TopicChoice
    from srl_nav.cli.progress import ProgressDisplay
    from srl_nav.params.loading import override, parse_settings
    from srl_nav.storage.run_folder import Run, model_at, require_unused

    require_unused(out)
    source = model_at(encoder)
    resolved = override(source.params, parse_settings(settings or []) | seeded(seed))
    if resolved.representation != source.params.representation:
        raise InputError("--set: the encoder is already fitted, so representation.* cannot change")
    with open_bags(bags) as opened:
        data, offline = _read(
            opened, resolved, TopicChoice(scan_topic, odom_topic, image_topic), transition_topic
        )
    with ProgressDisplay() as display:
        model, score = offline.fit_policy(data, source, resolved, display.show)
    run = Run.create(out, resolved, world=None, sim="bags")
    run.save_model(model)
    if resolved.practises:
        run.save_arrays("drive", data.arrays())
    run.note(status="complete", score=score)
    print(f"{score}\nSaved {out}")


def _read(
    bags: list["Bag"], params: "Params", choice: "TopicChoice", transition_topic: str | None
) -> tuple[Any, Any]:
    """What the recipe learns from, and the module that fits it. TensorFlow loads only for usable bags."""
    from srl_nav.bags.transitions import read_transitions

    method = params.representation.method
    if method == "motion":
        drive = read_drive(bags, params, choice)
        from srl_nav.training import offline_motion

        return drive, offline_motion
    if method != "priors":
        raise InputError(f"representation.method: bags serve motion and priors, not {method}")
    steps = read_transitions(bags, transition_topic, print)
    from srl_nav.training import offline_priors

    return steps, offline_priors
