"""Which layer or sheet of a file is meant."""


def chosen_layers(names: list[str], layer: str | None) -> list[str]:
    """All, unless the user has named one."""
    if layer is None:
        return names
    alike = [name for name in names if name == layer] or [name for name in names if name.casefold() == layer.casefold()]
    if not alike:
        raise ValueError(f'there is no layer or sheet "{layer}"; there are {", ".join(names)}')
    return alike


def only_layer(names: list[str]) -> str:
    if len(names) > 1:
        raise ValueError(f"it may have trajectories in each of {', '.join(names)}; choose one with the option layer")
    return names[0]
