"""A run in a few plain sentences."""

from srl_nav.analysis.report.analysis import Analysis


def verdict(analysis: Analysis) -> tuple[str, str]:
    """A grade, which is good, fair, poor or unknown, and the sentences."""
    figures, manifest, task = analysis.figures, analysis.manifest, analysis.params.task
    unfinished = (
        "" if manifest["status"] == "complete" else f" Training is not complete: {manifest['status']}."
    )
    if not analysis.has_model:
        return (
            "poor",
            f"There is no agent: {manifest.get('error', 'training has not reached its first fit')}.",
        )
    if "KNN-MSE" in figures and "success" not in figures:
        r2 = (figures["nonlinear R2 x"] + figures["nonlinear R2 y"]) / 2
        return (
            "unknown",
            f"An encoder with no policy. A nonlinear probe reads the position with an R2 of {r2:.2f}.",
        )
    if "success" not in figures:
        score = manifest.get("score", "")
        placed = f" It has mapped {figures['floor mapped, m2']} m2." if analysis.map else ""
        return (
            "unknown",
            f"There is no true pose to score it by, without --world.{placed} {score}{unfinished}",
        )
    success = figures["success"]
    grade = "good" if success >= 0.9 else "fair" if success >= 0.5 else "poor"
    opening = {
        "good": "It has learned the task",
        "fair": "It is unreliable",
        "poor": "It has not learned the task",
    }
    text = (
        f"{opening[grade]}: from a {task.start} start it reaches a {task.goal} goal in {success:.1%} of "
        f"{len(analysis.trials)} unseen episodes, and crashes in {figures['crash']:.1%}."
    )
    if figures.get("false_arrival"):
        grade, text = (
            "poor",
            f"{text} In {figures['false_arrival']:.1%} it claims to arrive in the wrong place.",
        )
    if task.start == task.goal == "fixed" and not analysis.map:
        text += " From one start to one goal an untrained encoder can do as well, so see the probes."
    if isinstance(kept := manifest.get("kept_check"), dict):
        text += f" This is the best checked model, from episode {kept.get('episode')}."
    return grade, text + unfinished
