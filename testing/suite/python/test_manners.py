"""Errors, warnings, progress, signals, threads, contexts and plans."""

import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from support import assert_pairs, hermitian, run_python

import bigeig

EYE = np.eye(3)


class Variable:
    """As netCDF's."""

    def __array__(self, dtype=None, copy=None):
        return np.ma.masked_equal(EYE, 0)


@pytest.mark.parametrize(
    "arguments, options, error, message",
    [
        ([np.ones(3)], {}, ValueError, r"shape \(3,\)"),
        ([np.ones((2, 3))], {}, ValueError, "square"),
        ([[["a"]]], {}, ValueError, "numbers"),
        ([None], {}, ValueError, "numbers"),
        ([np.ma.masked_equal(EYE, 0)], {}, ValueError, "masked"),
        ([[EYE, np.ma.masked_equal(EYE, 0)]], {}, ValueError, "a has masked"),
        ([EYE, (tuple(np.ma.masked_equal(EYE, 0)),)], {}, ValueError, "b has masked"),
        ([[[1, np.ma.masked], [0, 1]]], {}, ValueError, "masked"),
        ([Variable()], {}, ValueError, "masked"),
        ([EYE], {"lower": "U"}, TypeError, "lower is 'U'; expected True or False"),
        ([EYE], {"lower": -1}, TypeError, "lower is -1"),
        ([EYE], {"eigvals_only": "no"}, TypeError, "eigvals_only"),
        ([EYE], {"overwrite_a": "False"}, TypeError, "overwrite_a"),
        ([EYE], {"progress": "off"}, TypeError, "progress"),
        ([EYE], {"subset_by_index": (0.5, 1.5)}, ValueError, "whole numbers"),
        ([EYE], {"subset_by_index": (0, np.inf)}, ValueError, "whole numbers"),
        ([EYE], {"subset_by_value": (0, np.complex128(2j))}, ValueError, "two numbers"),
        ([EYE], {"subset_by_value": {0: 1, 2: 3}}, ValueError, "two numbers"),
        ([EYE, np.eye(1)], {}, ValueError, r"b has \(1, 1\)"),
        ([[EYE] * 2, [EYE] * 3], {}, ValueError, r"b has \(3, 3, 3\)"),
        ([EYE, EYE], {"type": 4}, ValueError, "type is 4"),
        ([EYE], {"subset_by_index": (1, 3)}, ValueError, "< 3"),
        ([EYE], {"subset_by_index": (-1, 2)}, ValueError, "0 <="),
        ([EYE], {"subset_by_index": 2}, ValueError, "two numbers"),
        ([EYE], {"subset_by_value": (1, np.nan)}, ValueError, "low < high"),
        (
            [EYE],
            {"subset_by_value": (0, 1), "subset_by_index": (0, 1)},
            ValueError,
            "both",
        ),
        ([[EYE, -EYE]], {"subset_by_value": (0, 2)}, ValueError, "from 0 to 3"),
        ([EYE], {"out": np.empty((3, 2))}, ValueError, r"need \(3, 3\)"),
        ([EYE], {"out": np.empty((3, 3), "f")}, ValueError, "float64"),
        ([EYE], {"out": np.broadcast_to(EYE, (3, 3))}, ValueError, "read-only"),
        ([EYE], {"out": EYE.tolist()}, TypeError, "one array"),
        ([EYE], {"out": EYE.copy(), "eigvals_only": True}, ValueError, "eigvals_only"),
        ([EYE], {"stream": 1}, TypeError, "on a GPU"),
        ([EYE], {"context": "cpu"}, TypeError, "bigeig.Context"),
    ],
)
def test_bad_arguments(arguments, options, error, message):
    with pytest.raises(error, match=message):
        bigeig.eigh(*arguments, **options)


def test_flags_of_matrix_and_plan():
    with pytest.raises(TypeError, match="lower is 'U'"):
        bigeig.Matrix(EYE, lower="U")
    for name in "eigvals_only", "generalized":
        with pytest.raises(TypeError, match=name):
            bigeig.plan(3, **{name: "no"})


def test_flags_and_pairs_of_other_types():
    a = np.array([[1.0, 0], [5, 2]])
    for lower, pair in (0, np.arange(2)), (np.False_, (0.0, 1.0)), (False, range(2)):
        assert bigeig.eigvalsh(a, lower=lower, subset_by_index=pair).tolist() == [1, 2]


@pytest.mark.parametrize("order", "CF")
def test_nan_is_an_error_that_names_the_entry(xp, order):
    a = hermitian(9, stack=(2,))
    a[1, 7, 2] = np.nan
    with pytest.raises(ValueError, match=r"matrix 1 of the stack: a\[7, 2\] is NaN"):
        bigeig.eigh(xp.put_in_order(a, order))
    b = np.eye(9)
    b[3, 8] = np.inf
    with pytest.raises(ValueError, match=r"^b\[3, 8\] is NaN or infinite$"):
        bigeig.eigh(xp.put_in_order(a[0], order), xp.put(b), lower=False)


def test_indefinite_b(xp):
    a, b = hermitian(9), np.diag([1.0, 1, 1, 1, -1, 1, 1, 1, 1])
    given = xp.put(a)
    with pytest.raises(np.linalg.LinAlgError, match="order 5") as caught:
        bigeig.eigh(given, xp.put(b), overwrite_a=True)
    assert np.array_equal(xp.get(given), a)
    if xp.name == "torch":
        assert isinstance(caught.value, xp.module.linalg.LinAlgError)


def test_job_that_does_not_fit():
    context = bigeig.Context("cpu", device_memory="100KiB")
    with pytest.raises(MemoryError, match="n up to"):
        bigeig.eigh(np.eye(300), context=context)
    assert bigeig.eigvalsh([[2]], context=context) == 2


def test_progress_bar(capsys):
    bigeig.eigh(hermitian(30))
    assert capsys.readouterr().err == ""
    bigeig.eigh(hermitian(30), progress=True)
    assert "100%" in capsys.readouterr().err


@contextmanager
def ctrl_c_once(condition):
    """Another thread presses it as soon as the condition holds."""
    ended = threading.Event()

    def watch():
        while not ended.wait(0.001):
            if condition():
                return signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
        signal.signal(signal.SIGINT, before)


@pytest.mark.kinds("numpy", "numpy-gpu")
def test_ctrl_c_cancels_and_the_gil_is_free(xp):
    a = hermitian(16 if xp.gpu else 64)  # several batches, on either device
    stack = np.broadcast_to(a, (400_000 if xp.gpu else 20_000, *a.shape))
    out = np.zeros(stack.shape).swapaxes(1, 2)
    with pytest.raises(KeyboardInterrupt), ctrl_c_once(lambda: out[0].any()):
        bigeig.eigh(stack, out=out)
    assert not out[-1].any()
    assert_pairs(a, *bigeig.eigh(a))


def test_ctrl_c_ends_the_symmetry_check_of_a_stack():
    stack = np.broadcast_to(hermitian(60), (500_000, 60, 60))
    found = np.zeros((*stack.shape[:-1], 3))
    with pytest.raises(KeyboardInterrupt), ctrl_c_once(lambda: found[0].any()):
        bigeig._native.measure_asymmetry(stack, False, found)
    assert not found[-1].any()


def test_threads_share_a_context():
    context = bigeig.Context("cpu", method="two-stage")

    def work(seed):
        a = hermitian(40, seed=seed)
        resident = bigeig.Matrix(a, context=context)
        w, v = bigeig.eigh(a, context=context)
        np.testing.assert_allclose(resident @ v, v * w, atol=1e-12)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(40)))


def test_ctrl_c_ends_the_wait_for_a_context():
    inside, waiting, leave = (threading.Event() for _ in range(3))
    context = bigeig.Context("cpu")

    def sink(*_):
        inside.set()
        with pytest.raises(RuntimeError, match="during its call"):
            bigeig.plan(3, context=context)
        assert leave.wait(60)

    with ThreadPoolExecutor() as pool:
        holder = pool.submit(bigeig.eigh, EYE, sink=sink, context=context)
        assert inside.wait(60)
        with pytest.raises(KeyboardInterrupt), ctrl_c_once(waiting.is_set):
            waiting.set()
            bigeig.plan(3, context=context)
        assert holder.running()
        leave.set()
    assert holder.result().tolist() == [1, 1, 1]


def test_fork_and_exit_during_a_solve():
    script = """
import os, threading, time, numpy as np, bigeig
mine = bigeig.Context()
bigeig.eigvalsh([[1]])
if os.fork() == 0:
    try:
        bigeig.eigvalsh([[2]], context=mine)
    except ValueError as error:
        print(error, bigeig.eigvalsh([[2]]), flush=True)
    os._exit(0)
os.wait()
stack = np.broadcast_to(np.eye(50), (10**6, 50, 50))
threading.Thread(target=bigeig.eigvalsh, args=[stack], daemon=True).start()
class SlowExit:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)
slow = SlowExit()
time.sleep(0.1)
"""
    output = run_python(script, BIGEIG_DEVICES="cpu")
    assert "before a fork" in output and "[2.]" in output


def test_settings():
    assert (
        repr(bigeig.Context(["cpu", "cpu"], verify=True))
        == "Context(devices='cpu,cpu')"
    )
    with pytest.raises(ValueError, match='no setting "metod"'):
        bigeig.Context("cpu", metod="direct")
    with pytest.raises(ValueError, match='devices is "gpu"'):
        bigeig.Context("gpu")


def test_with_blocks_nest():
    with bigeig.Context("cpu", method="direct"):
        with bigeig.Context("cpu", method="one-stage"):
            assert bigeig.plan(50).method == "one-stage"
        assert bigeig.plan(50).method == "direct"


def test_plan_for_absent_gpus():
    def plan(*arguments, **options):
        return bigeig.plan(92673, *arguments, device_memory="32GiB", **options)

    four = plan(devices=4)
    assert (four.fits, four.method, four.devices) == (True, "two-stage", 4)
    shown = float(re.search(r"device: +([\d.]+) GiB", str(four))[1])
    assert 0 <= shown - four.device_bytes / 2**30 < 0.1 and four.seconds > 0
    assert bigeig.plan(92673, device_memory=80e9).fits
    assert not plan().fits and plan().reason in str(plan())
    assert "2 such devices would do" in plan().reason
    for smaller in {"eigvals_only": True}, {"subset_by_index": (0, 9)}, {"dtype": "f"}:
        assert plan(devices=4, **smaller).device_bytes < four.device_bytes
    assert plan(devices=4, generalized=True).seconds > four.seconds
    assert plan(devices=4, type=1) == plan(devices=4, generalized=True)
    assert plan(devices=4, type=3).seconds > four.seconds
    assert plan(devices=4, subset_by_value=(0, 1)) == four
    with pytest.raises(ValueError, match="type is 4"):
        plan(type=4)
    with pytest.raises(ValueError, match="low < high"):
        plan(subset_by_value=(1, 0))
    with pytest.raises(ValueError, match="40 apples"):
        bigeig.plan(5, device_memory="40 apples")
    with pytest.raises(ValueError, match="needs device_memory"):
        bigeig.plan(5, devices=2)
    with pytest.raises(ValueError, match="n is -1"):
        bigeig.plan(-1)


def test_plan_says_what_a_solve_needs():
    def context(memory):
        return bigeig.Context("cpu", method="direct", device_memory=memory)

    needed = bigeig.plan(100, context=context(None)).device_bytes
    assert bigeig.eigh(np.eye(100), context=context(needed))[0].sum() == 100
    assert not bigeig.plan(100, context=context(needed - 1)).fits
