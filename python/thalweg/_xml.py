"""The filters' XML, which is that of the compiled plugin."""

from __future__ import annotations

import functools
from pathlib import Path
from xml.etree import ElementTree

FOLDER = Path(__file__).with_name("plugin")
# Where the compiled plugin has its icons.
RESOURCES = ":/Thalweg/"


def _documents() -> list[ElementTree.Element]:
    return [ElementTree.parse(path).getroot() for path in sorted(FOLDER.glob("*.xml"))]


@functools.cache
def properties_of(vtk_class: str) -> list[ElementTree.Element]:
    """Those that can be set, of the proxy of a compiled class and of its base."""
    proxies = [proxy for document in _documents() for proxy in document.iter("SourceProxy")]
    (own,) = (proxy for proxy in proxies if proxy.get("class") == vtk_class)
    nodes = [
        node for proxy in proxies if proxy is own or proxy.get("name") == own.get("base_proxyname") for node in proxy
    ]
    return [node for node in nodes if node.tag.endswith("VectorProperty") and not node.get("information_only")]


def for_paraview() -> list[str]:
    """The same proxies, of the classes in `thalweg.filters`."""
    documents = _documents()
    for node in (node for document in documents for node in document.iter()):
        if node.tag == "SourceProxy":
            node.set("class", f"thalweg.filters.{node.attrib['class'].removeprefix('vtk')}")
            node.set("si_class", "vtkSIPythonSourceProxy")
        for key, value in node.items():
            if value.startswith(RESOURCES):
                node.set(key, str(FOLDER / value.removeprefix(RESOURCES)))
    return [ElementTree.tostring(document, encoding="unicode") for document in documents]
