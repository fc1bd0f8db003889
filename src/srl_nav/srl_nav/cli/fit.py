"""`srl-nav fit-encoder` and `srl-nav fit-policy`."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from srl_nav.cli.bag_input import BagsArgument, TopicOption, open_bags, require_new_file
from srl_nav.cli.options import SeedOption, SetOption, seeded
from srl_nav.errors import InputError

if TYPE_CHECKING:
    from srl_nav.storage.model import Model


def fit_encoder(
    bags: BagsArgument,
    out: Annotated[Path, typer.Option(help="A new model file. A picture of its map goes beside it.")],
    params: Annotated[
        str | None, typer.Option(help="default, classical, thesis, burger or a parameter file.")
    ] = None,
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
    from srl_nav.params.relevance import Use, require_file_read, require_read
    from srl_nav.plugins import require_priors
    from srl_nav.recipes import recipe_for
    from srl_nav.storage.annotations import carried_by
    from srl_nav.storage.model import Model
    from srl_nav.storage.run_folder import annotations_at, model_at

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
    require_read(overrides, resolved, Use.FIT_ENCODER)
    require_file_read(params, resolved)
    require_priors(resolved.representation.chosen_priors)
    if earlier and earlier.params.representation.method != resolved.representation.method:
        raise InputError(
            f"--like {like}: its method is {earlier.params.representation.method}, and must stay so"
        )
    with open_bags(bags) as opened, ProgressDisplay() as display:
        may_drop_camera = resolved.makes_map and "representation.sensors" not in overrides
        without_camera = may_drop_camera and not all(map(has_camera, opened))
        if without_camera:
            resolved = override(resolved, {"representation.sensors": ["lidar"]})
            require_read(overrides, resolved, Use.FIT_ENCODER)
        recipe = recipe_for(resolved)
        data = recipe.read(
            opened, TopicChoice(scan_topic, odom_topic, image_topic, transition_topic), display.show
        )
    if without_camera:
        print("Not every bag has a camera, so the encoder uses the lidar alone.")
    with ProgressDisplay() as display:
        model, score = recipe.fit_encoder(data, earlier, display.show)
    if like and earlier and (annotations := annotations_at(like) or carried_by(earlier.arrays)):
        model = Model(model.params, {**model.arrays, **annotations.arrays()})  # for fit-policy
    model.save(out)
    print(
        f"{score}\nSaved {out}"
        + (f", and its map as {_save_map(model, out)}" if recipe.params.makes_map else "")
    )


def _save_map(model: "Model", out: Path) -> Path:
    from srl_nav.analysis.map_picture import map_png
    from srl_nav.mapping.map import Map
    from srl_nav.storage.atomic import write_atomically

    names = (out.with_name(f"{out.stem}{f'-{number}' * (number > 1)}.png") for number in itertools.count(1))
    picture = next(name for name in names if not name.exists())
    write_atomically(picture, map_png(Map.from_arrays(model.arrays, model.params.robot.lidar)))
    return picture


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
    from srl_nav.params.relevance import Use, require_read
    from srl_nav.recipes import recipe_for
    from srl_nav.storage.annotations import carried_by
    from srl_nav.storage.atomic import require_writable
    from srl_nav.storage.run_folder import Run, annotations_at, model_at, require_unused

    require_unused(out)
    require_writable(out)
    source = model_at(encoder)
    resolved = override(source.params, overrides := parse_settings(settings or []) | seeded(seed))
    require_read(overrides, resolved, Use.FIT_POLICY)
    with open_bags(bags) as opened, ProgressDisplay() as display:
        recipe = recipe_for(resolved)
        data = recipe.read(
            opened, TopicChoice(scan_topic, odom_topic, image_topic, transition_topic), display.show
        )
    with ProgressDisplay() as display:
        model, score = recipe.fit_policy(data, source, display.show)
    annotations = annotations_at(encoder) or carried_by(source.arrays)
    run = Run.create(out, resolved, world=None, sim="bags", annotations=annotations)
    run.save_model(model)
    if recipe.params.makes_map:
        run.save_arrays("drive", data.arrays())
    run.note(status="complete", score=score)
    print(f"{score}\nSaved {out}")
