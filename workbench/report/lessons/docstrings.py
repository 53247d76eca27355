"""The words for a rule, a step or a move that has no lesson of its own: the first paragraph of its docstring."""


def described(thing: object) -> str:
    """Empty if its class has no docstring but the signature that `dataclass` writes."""
    kind = type(thing)
    text = kind.__doc__ or ""
    if text.startswith(f"{kind.__name__}("):
        return ""
    return " ".join(text.partition("\n\n")[0].replace("`", "").split())
