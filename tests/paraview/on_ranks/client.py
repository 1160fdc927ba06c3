"""For pvpython: applies the three filters on the server at a port, draws them, and prints what they made."""

import json
import sys

from paraview import servermanager, simple

port, table, picture = sys.argv[1:]
if port != "builtin":
    simple.Connect("localhost", int(port))
full = simple.GPUMorseSmaleComplex(Input=simple.Wavelet())
simplified = simple.PersistenceSimplify(Input=full)
tracker = simple.SOMParticleTracker(Input=simple.ParticleTableReader(FileName=table))

made = {"ranks": servermanager.ActiveConnection.GetNumberOfDataPartitions()}
for name, proxy in (("complex", full), ("simplified", simplified), ("tracks", tracker)):
    proxy.UpdatePipeline()
    proxy.UpdatePropertyInformation()
    sizes = [simple.OutputPort(proxy, n).GetDataInformation().GetNumberOfCells() for n in range(2)]
    made[name] = {"sizes": sizes, "status": proxy.GetPropertyValue("Status")}
made["ids"] = servermanager.Fetch(tracker).GetPointData().GetArray("ParticleId").GetRange()
made["times"] = list(tracker.TimestepValues)

labels = simple.Show(simple.OutputPort(simplified, 3), Representation="Surface")
simple.ColorBy(labels, ("POINTS", "DescendingManifold"))
simple.GetActiveView().CameraPosition = [30, 25, 50]
simple.ResetCamera()
simple.SaveScreenshot(picture, ImageResolution=[600, 500])
print(json.dumps(made))
