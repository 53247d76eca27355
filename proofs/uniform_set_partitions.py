"""The uniform law on set partitions.

It is not projective, since two of three items are together with chance 2/5. A law that is: `chinese_restaurant`.
"""

from workbench import Family, SetPartitions

D = SetPartitions()

model = Family(D.blocks("m"), 1, normalize=True)
refutes = ["family.projective"]
