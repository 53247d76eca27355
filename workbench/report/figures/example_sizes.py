"""The numbers of a simulated example, which both its picture and its caption need."""

OBSERVATIONS = 20
CORRELATION = 0.8  # between neighbouring coordinates, in any matrix that the example needs
