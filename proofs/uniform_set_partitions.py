"""The uniform law on set partitions: not projective, since two of three items are together with chance 2/5."""

from workbench import Family, SetPartitions

D = SetPartitions()

model = Family(D.blocks("m"), 1, normalize=True)
refutes = ["family.projective"]
