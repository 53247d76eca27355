"""Doubling commutes with merging blocks, and squaring does not."""

from workbench import Diagram, Family, Gamma, Partitions, Positive

D = Partitions()
i = D.i
mass, image = D.vector("mass", Positive), D.vector("image", Positive)
a = D.vector("a", Positive)
model = Family(mass, Gamma(mass, shape=a, rate=1))


def square(name, rule):
    diagram = Diagram(name).space("masses", mass).space("images", image)
    diagram.space("merged masses", mass, coarse=True).space("merged images", image, coarse=True)
    diagram.map("masses", "merged masses").map("images", "merged images")
    return diagram.map("masses", "images", {image[i]: rule}).map("merged masses", "merged images", {image[i]: rule})


diagrams = [square("double", 2 * mass[i]), square("square", mass[i] ** 2)]
