"""A diagram as it is drawn: spaces and maps, and the obligation that decides whether it commutes."""

from workbench.syntax.statements import Map, Space


class Drawing:
    def __init__(self, name: str, claim: str) -> None:
        self.name, self.claim = name, claim
        self.spaces: dict[str, Space] = {}
        self.maps: list[Map] = []
