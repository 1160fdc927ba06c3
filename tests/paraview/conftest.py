import os
from pathlib import Path

import pytest
from paraview import simple
from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow


class Messages:
    """The errors and warnings that a user would see."""

    def __init__(self):
        self.window = vtkStringOutputWindow()
        self.seen = 0

    def take(self):
        text = self.window.GetOutput()
        fresh, self.seen = text[self.seen :], len(text)
        return [message.strip() for message in fresh.split("\n\n") if message.strip()]


@pytest.fixture(autouse=True)
def messages():
    """Fails a test that leaves a message untaken, and clears the pipeline after it."""
    before, collected = vtkOutputWindow.GetInstance(), Messages()
    vtkOutputWindow.SetInstance(collected.window)
    yield collected
    for source in reversed(sorted(simple.GetSources().items(), key=lambda item: int(item[0][1]))):
        simple.Delete(source[1])
    for view in simple.GetViews():
        simple.Delete(view)
    vtkOutputWindow.SetInstance(before)
    assert collected.take() == []


@pytest.fixture
def pictures(tmp_path):
    """Where tests draw. THALWEG_PICTURES names a folder to keep the pictures in."""
    folder = Path(os.environ.get("THALWEG_PICTURES", tmp_path)).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    return folder
