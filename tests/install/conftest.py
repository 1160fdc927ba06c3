import os

import pytest
from shell import ROOT, sh


@pytest.fixture(autouse=True)
def outside(tmp_path, monkeypatch):
    """Each test starts in an empty folder, with no plugin of the checkout loaded."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PV_PLUGIN_PATH", raising=False)


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installation that has been moved."""
    folder = tmp_path_factory.mktemp("installed")
    sh(ROOT / "run", "install", folder / "first")
    os.rename(folder / "first", folder / "moved here")
    return folder / "moved here"
