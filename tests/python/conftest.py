import signal

import pytest


@pytest.fixture
def press_ctrl_c():
    """A shell starts a background job with SIGINT ignored, so this sets Python's usual handler."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda *_: signal.raise_signal(signal.SIGINT)
    signal.signal(signal.SIGINT, before)
