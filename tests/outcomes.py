"""Comparing the results of the command."""


def course(result):
    """What a step budget and a seed fix, wherever and however the run was made."""
    keys = ("objective", "solution", "stop", "steps", "chains", "best_steps", "samples", "ladder")
    return {key: result.get(key) for key in keys} | {"current": result["history"]["current"]}
