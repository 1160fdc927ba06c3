"""The filters' XML, which is that of the compiled plugin."""

from __future__ import annotations

from pathlib import Path
from xml.etree import ElementTree

FOLDER = Path(__file__).with_name("plugin")
# Where the compiled plugin has its icons.
RESOURCES = ":/Thalweg/"


def for_paraview() -> str:
    """The same proxies, of the classes in `thalweg.filters`."""
    document = ElementTree.parse(FOLDER / "Thalweg.xml").getroot()
    for node in document.iter():
        if node.tag == "SourceProxy":
            node.set("class", f"thalweg.filters.{node.attrib['class'].removeprefix('vtk')}")
            node.set("si_class", "vtkSIPythonSourceProxy")
        for key, value in node.items():
            if value.startswith(RESOURCES):
                node.set(key, str(FOLDER / value.removeprefix(RESOURCES)))
    return ElementTree.tostring(document, encoding="unicode")
