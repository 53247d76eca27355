"""The plate diagram of a joint model, in TikZ."""

from workbench.report.formulas.tex import TEX
from workbench.report.joint.plate_layout import PlateDiagram

_WIDEST = 4.6  # inches, which a page of the article class has room for
_RING = "draw, rounded corners=0.19in, minimum size=0.4in, inner sep=3pt"
_STYLES = {"known": "inner sep=2pt", "latent": _RING, "observed": f"{_RING}, fill=black!15"}


def tikz(diagram: PlateDiagram) -> str:
    scale = min(1, _WIDEST / diagram.size[0])
    numbers = {name: number for number, name in enumerate(diagram.nodes)}
    lines = [rf"\begin{{tikzpicture}}[x=1in, y=-1in, >=stealth, scale={scale:.2f}, transform shape]"]
    for box in diagram.boxes:
        corners = f"({box.left:.2f}, {box.top:.2f}) rectangle ({box.right:.2f}, {box.bottom:.2f})"
        label = rf"node[above left, inner sep=2pt, black] {{\scriptsize ${TEX(box.label)}$}}"
        lines.append(rf"\draw[gray, rounded corners] {corners} {label};")
    for name, node in diagram.nodes.items():
        place = f"(v{numbers[name]}) at ({node.x:.2f}, {node.y:.2f})"
        lines.append(rf"\node[{_STYLES[node.role]}] {place} {{${TEX(node.label)}$}};")
    lines += [rf"\draw[->] (v{numbers[parent]}) -- (v{numbers[child]});" for parent, child in diagram.arrows]
    return "\n".join([*lines, r"\end{tikzpicture}"])
