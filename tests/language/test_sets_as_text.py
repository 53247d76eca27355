"""A sum or product over sets of vertices is printed as one."""

from workbench import load
from workbench.language.rendering import Renderer


def test_a_sum_over_triples_names_its_vertices():
    spec = load("ergm_triangles").spec
    text = str(Renderer(spec)(spec.laws["family"].density))
    assert "Sum(x[pair(u, v)]*x[pair(u, w)]*x[pair(v, w)], u < v < w)" in text
