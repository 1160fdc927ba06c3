"""What all filters share: properties, progress, abort and errors."""

from __future__ import annotations

import functools
import logging
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
from vtkmodules.vtkCommonCore import vtkOutputWindow
from vtkmodules.vtkCommonDataModel import vtkDataObject
from vtkmodules.vtkCommonExecutionModel import vtkAlgorithm
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline

from .._engine import Engine
from .._library import ThalwegError
from ._properties import Property

# vtkErrorCode::UserError
USER_ERROR = 40000


def time_of(port: Any) -> float | None:
    return float(port.Get(Pipeline.UPDATE_TIME_STEP())) if port.Has(Pipeline.UPDATE_TIME_STEP()) else None


def ask_for_whole(port: Any, producer: Any) -> None:
    """The topology of a part is not part of the topology, and a particle may lie anywhere."""
    if producer.Has(Pipeline.WHOLE_EXTENT()):
        port.Set(Pipeline.UPDATE_EXTENT(), producer.Get(Pipeline.WHOLE_EXTENT()), 6)


class Algorithm(VTKPythonAlgorithmBase):  # type: ignore[misc]
    """A run that fails reports one error, sets the error code and leaves the outputs empty, as is VTK's way."""

    # The name of its table in the library, and its rows.
    _filter: ClassVar[str]
    _properties: ClassVar[Sequence[Property]] = ()
    _output_types: ClassVar[Sequence[str]]
    # Those that the library knows nothing of.
    _own_properties: ClassVar[Sequence[Property]] = ()
    _input_ports: ClassVar[int] = 1

    def __init_subclass__(cls) -> None:
        for each in (*cls._properties, *cls._own_properties):
            each.add_to(cls)

    def __init__(self, **properties: Any) -> None:
        super().__init__(nInputPorts=self._input_ports, nOutputPorts=len(self._output_types))
        self._values = {each.name: each.default for each in (*self._properties, *self._own_properties)}
        self._status, self._error_code = "Has not run yet", 0
        self._last_failure: object = None
        self._interrupt: KeyboardInterrupt | None = None
        self._set_up()
        for name, value in properties.items():
            if name not in self._values:
                raise ThalwegError(f"there is no property {name!r} among {', '.join(self._values)}")
            getattr(self, f"Set{name}")(value)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def SetInputData(self, data: Any) -> None:
        self.SetInputDataObject(0, data)

    def AddInputData(self, data: Any) -> None:
        self.AddInputDataObject(0, data)

    def Update(self, *arguments: Any) -> Any:
        """VTK would only print a Ctrl-C."""
        self._interrupt = None
        outcome = super().Update(*arguments)
        if self._interrupt:
            raise self._interrupt
        return outcome

    def GetOutput(self, port: int = 0) -> Any:
        return self.GetOutputDataObject(port)

    def GetStatus(self) -> str:
        """Where the last run took place and how long it took, or why it failed."""
        return self._status

    def GetErrorCode(self) -> int:
        return self._error_code

    def FillInputPortInformation(self, port: int, info: Any) -> int:
        # Any data is let in, or the executive would run the partitions of a composite one by one.
        info.Set(vtkAlgorithm.INPUT_REQUIRED_DATA_TYPE(), "vtkDataObject")
        return 1

    def FillOutputPortInformation(self, port: int, info: Any) -> int:
        info.Set(vtkDataObject.DATA_TYPE_NAME(), self._output_types[port])
        return 1

    def RequestData(self, request: Any, inputs: Any, outputs: Any) -> int:
        """Failure returns 1 as well. On 0 the executive adds an error, and ParaView runs again for every port."""
        ports = [outputs.GetInformationObject(n) for n in range(len(self._output_types))]
        if self._input_ports and inputs[0].GetNumberOfInformationObjects() == 0:
            return 0
        asked = inputs[0].GetInformationObject(0) if self._input_ports else ports[0]
        pieces = Pipeline.GetUpdateNumberOfPieces(asked) if self._input_ports else 1
        # An empty image never covers the extent that was asked for, so the executive asks again after a failure.
        state = (self.GetExecutive().GetPipelineMTime(), time_of(asked) if self._input_ports else None, pieces)
        if state == self._last_failure:
            return 1
        self._last_failure, self._error_code = None, 0
        self.SetAbortOutput(False)
        try:
            if pieces > 1:
                raise ThalwegError(
                    f"the input is split over {pieces} MPI ranks or pieces, which the Python plugin cannot join; "
                    "run on one rank, or use the compiled plugin"
                )
            self._status = self._run([vtkDataObject.GetData(port) for port in ports])
        except (Exception, KeyboardInterrupt) as error:
            if isinstance(error, KeyboardInterrupt):
                self._interrupt = KeyboardInterrupt()
                self.SetAbortOutput(True)
            for port in ports:
                vtkDataObject.GetData(port).Initialize()
            cause = "out of host memory" if isinstance(error, MemoryError) else str(error)
            cause = cause if isinstance(error, (ThalwegError, MemoryError)) else f"internal error: {error!r}"
            self._status = "Aborted" if self.GetAbortOutput() else f"Failed: {cause}"
            if not self.GetAbortOutput():
                self._last_failure, self._error_code = state, USER_ERROR
                self._report("ErrorEvent", cause)
        finally:
            self.SetProgressText(None)
        return 1

    def _set_up(self) -> None:
        raise NotImplementedError

    def _run(self, outputs: list[Any]) -> str:
        """Fills the outputs and returns the status, or raises."""
        raise NotImplementedError

    def _settings(self) -> dict[str, Any]:
        return {key: value for it in self._properties for key, value in it.settings(self._values[it.name]).items()}

    @functools.cached_property
    def _engine(self) -> Engine:
        """It must not keep this filter alive, and its memory with it."""
        engine, this = Engine(), weakref.proxy(self)
        engine.progress, engine.listener = lambda *news: this._proceed(*news), lambda *message: this._hear(*message)
        return engine

    def _proceed(self, fraction: float, stage: str) -> bool:
        # A stage may ask thousands of times, and each progress event repaints the GUI.
        if stage != self.GetProgressText() or fraction >= self.GetProgress() + 0.01:
            self.SetProgressText(stage)
            self.UpdateProgress(fraction)
        return not self.CheckAbort()

    def _hear(self, is_warning: bool, text: str) -> None:
        if is_warning:
            self._report("WarningEvent", text)
        else:
            logging.getLogger("thalweg").info("%s: %s", type(self).__name__, text)

    def _report(self, event: str, text: str) -> None:
        """As VTK's own macros do: to the observers if there are any, and otherwise to the output window."""
        window, is_error = vtkOutputWindow.GetInstance(), event == "ErrorEvent"
        message = f"{'ERROR' if is_error else 'Warning'}: In Thalweg\nvtk{type(self).__name__}: {text}\n\n"
        if self.HasObserver(event):
            self.InvokeEvent(event, message)
        elif self.GetGlobalWarningDisplay():
            (window.DisplayErrorText if is_error else window.DisplayWarningText)(message)
