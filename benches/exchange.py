"""What ranks exchange for a complex: ./run pvbatch -n RANKS --symmetric benches/exchange.py FIELD.

FIELD is a size, for a smooth cube, or a file that ParaView reads in pieces. Each rank prints two lines: one for labels
and arcs, and one for all outputs.
"""

import sys

from paraview import simple

field = sys.argv[1]
if field.isdigit():
    source = simple.Wavelet(WholeExtent=[0, int(field) - 1] * 3, XFreq=25, YFreq=20, ZFreq=15)
else:
    source = simple.OpenDataFile(field)
extras = ["Ascending1Separatrices", "Descending1Separatrices", "SaddleConnectors", "MorseSmaleComplexSegmentation"]
for name, is_on in (("labels", 0), ("all", 1)):
    proxy = simple.GPUMorseSmaleComplex(Input=source, **dict.fromkeys(extras, is_on))
    proxy.UpdatePipeline()
    proxy.UpdatePropertyInformation()
    sys.stdout.write(f"{name}: {proxy.GetPropertyValue('Status')}\n")
    simple.Delete(proxy)
