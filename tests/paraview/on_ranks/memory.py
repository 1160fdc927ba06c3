"""For pvbatch --symmetric: prints how many kB each rank's peak rises by while it simplifies a smooth field."""

import re
import sys
from pathlib import Path

from paraview import simple


def kilobytes(name):
    return int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


source = simple.Wavelet(WholeExtent=[0, int(sys.argv[1]) - 1] * 3, XFreq=25, YFreq=20, ZFreq=15)
source.UpdatePipeline()
Path("/proc/self/clear_refs").write_text("5")
before = kilobytes("VmRSS")
proxy = simple.PersistenceSimplify(Input=simple.GPUMorseSmaleComplex(Input=source, Device="CPU"), Device="CPU")
proxy.UpdatePipeline()
proxy.UpdatePropertyInformation()
print(f"added {kilobytes('VmHWM') - before} kB; {proxy.GetPropertyValue('Status')}", flush=True)
