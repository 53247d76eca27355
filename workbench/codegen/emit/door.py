"""The decorator that takes the arguments of a module's public functions through the door for data."""

# It stands before the functions, since the support routines that it calls are defined only at the end of a module.
DOOR = '''def _door(sample: str = "") -> Callable:
    """Lists, frames and iterators become arrays before the function sees them. `sample` names its observations."""
    are_plain, count = {np.ndarray, np.float64, float, int, bool, type(None)}.issuperset, int(bool(sample))

    def decorate(function: Callable) -> Callable:
        @wraps(function)
        def admitting(*leading: Array, **given: Array) -> Array:
            first = leading[:count]
            if are_plain(map(type, given.values())) and (not first or type(first[0]) is np.ndarray):
                return function(*leading, **given)
            x, given, _ = _admitted(MODEL, {sample: first[0]} if first else {}, given, {})
            return function(x, *leading[1:], **given) if first else function(*leading, **given)

        return admitting

    return decorate'''


def door_decorator(function: str, parameters: list[str]) -> list[str]:
    """The line that decorates a function with these parameters, if it is public and takes data."""
    arrays = [parameter.partition(":")[0] for parameter in parameters if ": Array" in parameter]
    if function.startswith("_") or not arrays:
        return []
    has_sample = ": Array" in parameters[0] and function != "survival_posterior"  # that one takes counts by block
    return [f'@_door("{arrays[0]}")' if has_sample else "@_door()"]
