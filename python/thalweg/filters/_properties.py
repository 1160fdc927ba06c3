"""Setters and getters for the properties in the XML."""

from __future__ import annotations

import re
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from .._library import ThalwegError

INT_MAX = 2**31 - 1


class Selection(NamedTuple):
    """An array, or none if the name is empty."""

    name: str = ""
    is_on_cells: bool = False


class Property:
    def __init__(self, node: Element) -> None:
        self.name = node.attrib["name"]
        self.help = " ".join(node.findtext("Documentation", "").split())
        self.is_text, self._is_whole = node.tag == "StringVectorProperty", node.tag == "IntVectorProperty"
        self._size = int(node.get("number_of_elements", 1))
        self._choices = {entry.attrib["text"]: int(entry.attrib["value"]) for entry in node.iter("Entry")}
        self._is_switch = node.find("BooleanDomain") is not None or (self._is_whole and self._size > 1)
        domain = node.find("IntRangeDomain")
        self._least = int(domain.attrib["min"].split()[0]) if domain is not None else -INT_MAX
        self._none = next((domain.get("none_string") for domain in node.iter("ArrayListDomain")), None)
        numbers = [] if self.is_text else [float(word) for word in node.attrib["default_values"].split()]
        self.default = self.value_of("") if self.is_text else self.value_of(*numbers)

    def value_of(self, *arguments: Any) -> Any:
        """From what a setter is given."""
        if self.is_text:
            # ParaView gives an array as five values, of which the last two are its place and its name.
            *place, name = arguments[0] if isinstance(arguments[0], (list, tuple)) else arguments
            name = "" if name in (None, self._none) else name
            return Selection(name, bool(place) and place[-1] in (1, "1", "CELLS")) if self._size == 5 else str(name)
        values = [self._number_of(value) for value in np.ravel(np.array(arguments, object))]
        if len(values) != self._size:
            raise ThalwegError(f"{self.name} takes {self._size} values, and not {len(values)}")
        return tuple(values) if self._size > 1 else values[0]

    def _number_of(self, value: Any) -> float:
        if isinstance(value, str):
            value = next((choice for choice in self._choices if choice.lower() == value.lower()), value)
        if isinstance(value, str) and value not in self._choices:
            raise ThalwegError(f"{self.name} is {value!r}, but must be {' or '.join(self._choices) or 'a number'}")
        number = self._choices[value] if isinstance(value, str) else value
        if self._is_switch:
            return bool(number)
        return min(max(int(number), self._least), INT_MAX) if self._is_whole else float(number)

    def add_to(self, owner: type) -> None:
        """The owner has the values in `_values`. What it defines itself stays."""
        name = self.name

        def set_value(algorithm: Any, *arguments: Any) -> None:
            value = self.value_of(*arguments)
            if algorithm._values[name] != value:
                algorithm._values[name] = value
                algorithm.Modified()

        def get_value(algorithm: Any) -> Any:
            value = algorithm._values[name]
            return value.name if isinstance(value, Selection) else value

        set_value.__doc__ = get_value.__doc__ = self.help
        methods: dict[str, Any] = {f"Set{name}": set_value, f"Get{name}": get_value}
        if self._is_switch and self._size == 1:
            methods |= {f"{name}On": lambda it: set_value(it, 1), f"{name}Off": lambda it: set_value(it, 0)}
        # As pvpython spells it, and as VTK does.
        attribute = property(lambda it: getattr(it, f"Get{name}")(), lambda it, to: getattr(it, f"Set{name}")(to))
        methods |= dict.fromkeys([name, re.sub(r"(?<=.)([A-Z])", r"_\1", name).lower()], attribute)
        for key, method in methods.items():
            if not hasattr(owner, key):
                setattr(owner, key, method)
