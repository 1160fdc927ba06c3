"""GPU Morse-Smale Complex and Persistence Simplify."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkDataSetAttributes
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
from vtkmodules.vtkParallelCore import vtkMultiProcessController

from .. import _library
from .._engine import Handle, Result, Setting
from .._library import ThalwegError
from ._algorithm import Algorithm, ask_for_whole
from ._blocks import SEGMENTATION, FieldInput, leaves_of
from ._fields import MAGNITUDE, NO_COMPONENT, Choice
from ._grids import is_grid


class _Origin(NamedTuple):
    """What a complex is computed from."""

    field: FieldInput
    options: dict[str, Setting]
    memory_limit: float
    # Equal only to that of the same complex.
    identity: object


def _ranks() -> int:
    controller = vtkMultiProcessController.GetGlobalController()
    return 1 if controller is None else int(controller.GetNumberOfProcesses())


class _MorseSmaleAlgorithm(Algorithm):
    _output_types: ClassVar[Sequence[str]] = ["vtkPolyData"] * 3 + ["vtkDataObject", "vtkPolyData"]

    def _set_up(self) -> None:
        self._origin: _Origin | None = None
        # By block.
        self._complexes: dict[int, Handle] = {}
        self.SetScalarField("")

    def SetScalarField(self, array: str | Sequence[str]) -> None:
        """A name, or "POINTS" or "CELLS" and a name. Without a name the active scalars are taken."""
        place, name = ("POINTS", array) if isinstance(array, str) else array
        association = (
            vtkDataObject.FIELD_ASSOCIATION_CELLS if place == "CELLS" else vtkDataObject.FIELD_ASSOCIATION_POINTS
        )
        self.SetInputArrayToProcess(0, 0, 0, association, name or vtkDataSetAttributes.SCALARS)

    def GetScalarField(self) -> str:
        return self.GetInputArrayInformation(0).Get(vtkDataObject.FIELD_NAME()) or ""

    def _image_information(self) -> Any:
        """That of the data which the segmentation copies."""
        return self.GetInputInformation()

    def RequestDataObject(self, request: Any, inputs: Any, outputs: Any) -> int:
        if self.GetNumberOfInputConnections(0) == 0:
            return 0
        data, port = vtkDataObject.GetData(self._image_information()), outputs.GetInformationObject(SEGMENTATION)
        old = vtkDataObject.GetData(port)
        if data is not None and (old is None or old.GetDataObjectType() != data.GetDataObjectType()):
            port.Set(vtkDataObject.DATA_OBJECT(), data.NewInstance())
        return int(data is not None)

    def RequestUpdateExtent(self, request: Any, inputs: Any, outputs: Any) -> int:
        ask_for_whole(inputs[0].GetInformationObject(0), inputs[0].GetInformationObject(0))
        return 1

    def _own_options(self) -> dict[str, Setting]:
        options = {f"Periodic{axis}": is_on for axis, is_on in zip("XYZ", self.GetPeriodic())}
        return options | {name: self._values[name] for name in ("Gradient", "BorderMaxima")}

    def _own_origin(self, port: Any, advice: str) -> _Origin:
        data, whole = vtkDataObject.GetData(port), port.Get(Pipeline.WHOLE_EXTENT())
        # Under MPI some filters leave each rank with its piece, even if the whole was asked for.
        if whole and is_grid(data) and _ranks() > 1 and tuple(data.GetExtent()) != tuple(whole):
            raise ThalwegError("this rank has only a piece of the input; run on one rank, or use the compiled plugin")
        selection, vector, component = (
            self.GetInputArrayInformation(0),
            self._values["VectorField"],
            self.GetComponent(),
        )
        wants_cells = selection.Get(vtkDataObject.FIELD_ASSOCIATION()) == vtkDataObject.FIELD_ASSOCIATION_CELLS
        choice = Choice(
            self.GetScalarField(), selection.Get(vtkDataObject.FIELD_ATTRIBUTE_TYPE()), wants_cells, component
        )
        if vector.name:
            choice = Choice(vector.name, 0, vector.is_on_cells, MAGNITUDE if component == NO_COMPONENT else component)
        return _Origin(FieldInput(data, choice, advice), self._own_options(), self.GetMemoryLimit(), object())

    def _job(self, block: int, pieces: Sequence[_library.Field], settings: dict[str, Setting]) -> Result:
        raise NotImplementedError

    def _run_on(self, origin: _Origin, ports: list[Any]) -> str:
        settings = self._settings("Periodic", "Component") | origin.options | {"MemoryLimit": origin.memory_limit}

        def job(block: int, pieces: Sequence[_library.Field]) -> Result:
            result = self._job(block, pieces, settings)
            self._complexes[block] = result.complex
            return result

        status = origin.field.run(job, [vtkDataObject.GetData(port) for port in ports])
        self._origin = origin
        return status


class GPUMorseSmaleComplex(_MorseSmaleAlgorithm, compiled="vtkGPUMorseSmaleComplex"):
    """Its ports are the critical points, the 1-separatrices, the 2-separatrices, the segmentation and the arcs."""

    def _job(self, block: int, pieces: Sequence[_library.Field], settings: dict[str, Setting]) -> Result:
        return self._engine().morse_smale(pieces, settings)

    def _run(self, asked: Any, ports: list[Any]) -> str:
        self._origin, self._complexes = None, {}
        advice = "make cells with Delaunay 2D or Delaunay 3D, or apply Resample To Image"
        return self._run_on(self._own_origin(asked, advice), ports)


class PersistenceSimplify(_MorseSmaleAlgorithm, compiled="vtkPersistenceSimplify"):
    """It has the ports of GPUMorseSmaleComplex, and then the persistence diagram and the persistence curve."""

    _output_types: ClassVar[Sequence[str]] = [*_MorseSmaleAlgorithm._output_types, "vtkPolyData", "vtkTable"]
    _key: object = None
    _identity: object = None

    def _first_consumer(self) -> Any:
        """ParaView puts a vtkPVPostFilter after every port."""
        producer = self.GetInputAlgorithm()
        return producer if producer is not None and producer.IsA("vtkPVPostFilter") else self

    def _producer(self) -> _MorseSmaleAlgorithm | None:
        """Only the connection can vouch for a complex. A handle on the data would survive a change of the values."""
        producer = self._first_consumer().GetInputAlgorithm()
        return producer if isinstance(producer, _MorseSmaleAlgorithm) else None

    def _image_information(self) -> Any:
        producer = self._producer()
        return super()._image_information() if producer is None else producer.GetOutputInformation(SEGMENTATION)

    def RequestInformation(self, request: Any, inputs: Any, outputs: Any) -> int:
        for key in (
            Pipeline.WHOLE_EXTENT(),
            vtkDataObject.ORIGIN(),
            vtkDataObject.SPACING(),
            vtkDataObject.DIRECTION(),
        ):
            outputs.GetInformationObject(SEGMENTATION).CopyEntry(self._image_information(), key)
        return 1

    def _job(self, block: int, pieces: Sequence[_library.Field], settings: dict[str, Setting]) -> Result:
        return self._engine().simplify(pieces, self._complexes.get(block), settings)

    def _run(self, asked: Any, ports: list[Any]) -> str:
        self._origin, producer = None, self._producer()
        if producer is None:
            advice = "connect an image or a mesh with an array, or any output of GPU Morse-Smale Complex with no "
            advice += "filter in between"
            origin = self._own_origin(asked, advice)
            # A composite's time is not that of its blocks.
            times = [leaf.GetMTime() for leaf in leaves_of(self._first_consumer().GetInputDataObject(0, 0))]
            source: object = (origin.field.array_times, times, self.GetComponent())
        elif producer._origin is None:
            raise ThalwegError("the filter before this one failed, so there is no complex")
        else:
            origin = producer._origin._replace(memory_limit=self.GetMemoryLimit() or producer._origin.memory_limit)
            source = origin.identity
            unmet = {
                name.rstrip("XYZ") for name, own in self._own_options().items() if own and not origin.options[name]
            }
            for name in sorted(unmet):
                self._hear(True, f"{name} has no effect here; set it in the filter whose complex this one reuses")
        key = (source, origin.options, self.GetDevice())
        if key != self._key:
            self._key, self._identity = key, object()
            self._complexes = {} if producer is None else producer._complexes.copy()
        return self._run_on(origin._replace(identity=self._identity), ports)
