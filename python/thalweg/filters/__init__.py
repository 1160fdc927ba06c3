"""The three filters and the reader as VTK algorithms, for the `vtk` wheel, PyVista and ParaView.

They have the properties and ports of the compiled classes. A property is set by `SetThreshold(0.1)`, or on creation by
`PersistenceSimplify(Threshold=0.1)`, and a choice by its number or its name.
"""

from ._reader import ParticleTableReader
from ._topology import GPUMorseSmaleComplex, PersistenceSimplify
from ._tracker import SOMParticleTracker

__all__ = ["GPUMorseSmaleComplex", "ParticleTableReader", "PersistenceSimplify", "SOMParticleTracker"]
