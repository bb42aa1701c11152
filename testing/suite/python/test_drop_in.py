"""PyTorch on a GPU, with the cuSOLVER drop-in preloaded."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import bigeig

DROP_IN = Path(bigeig.__file__).parents[2] / "lib/libbigeig_cusolver.so.0"


@pytest.mark.gpu
def test_pytorch_keeps_its_gradients_streams_and_stacks():
    if not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    child = subprocess.run(
        [sys.executable, Path(__file__).with_name("under_drop_in.py")],
        env=os.environ | {"LD_PRELOAD": str(DROP_IN), "BIGEIG_LOG": "1"},
        capture_output=True,
        text=True,
    )
    print(child.stderr)
    assert child.returncode == 0
    logs = child.stderr.split("== ")[1:]
    assert [log.count("solved by bigeig") for log in logs] == [2, 1, 3, 8, 0]
    assert "failed: " in logs[-1]
