"""A pytest plugin that points every test, and every process that one starts, at the stand-in for the Hub."""

import doctest
import os
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from types import SimpleNamespace

import pytest
from stand_in import TOKEN, StandIn

_SERVER = pytest.StashKey[StandIn]()


def pytest_configure(config):
    assert "huggingface_hub.constants" not in sys.modules, "it has read HF_ENDPOINT already"
    server = config.stash[_SERVER] = StandIn()
    Thread(target=server.serve_forever, daemon=True).start()
    scratch = TemporaryDirectory()
    config.add_cleanup(scratch.cleanup)
    for name in "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE", "HUGGING_FACE_HUB_TOKEN", "HUGGINGFACE_CO_STAGING":
        os.environ.pop(name, None)
    for name in "HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT":  # The stand-in needs only the usual ones.
        os.environ.pop(name, None)
    for name in "HF_HUB_CACHE", "HF_XET_CACHE", "HF_MODULES_CACHE", "HF_DATASETS_CACHE", "HF_TOKEN_PATH":
        os.environ[name] = str(Path(scratch.name, name.lower()))
    os.environ |= {"HF_ENDPOINT": server.url, "HF_TOKEN": TOKEN, "HF_HUB_DISABLE_XET": "1"}
    # These would go to other hosts than the endpoint.
    os.environ |= {"HF_UPDATE_DOWNLOAD_COUNTS": "0", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_XET_TELEMETRY_ENABLED": "0"}


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the client meant to wait between tries. It does not wait."""
    monkeypatch.setattr("huggingface_hub.utils._http.time", SimpleNamespace(sleep=(seconds := []).append))
    return seconds


@pytest.fixture
def hub(pytestconfig, waits):
    """The stand-in, empty."""
    (server := pytestconfig.stash[_SERVER]).reset()
    return server


@pytest.fixture(scope="session")
def run_card():
    """Run a card's examples, check that they print what it says, and return how many there were."""

    def run(card):
        text = card.decode() if isinstance(card, bytes) else card
        code = "\n".join(re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
        failed, tried = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(code, {}, "card", None, 0))
        assert not failed
        return tried

    return run
