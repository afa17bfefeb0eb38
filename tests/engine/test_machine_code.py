import re
import tracemalloc

import llvmlite.binding as llvm
import numba
import numpy as np
import pytest

from gestured.engine import Engine, linear
from gestured.engine.grids import PLACE, Arena, contents, view
from gestured.engine.logarithms import exp2, log2_add
from gestured.jit import realtime_kernel
from tests.engine.examples import KINDS, noise_rows, random_track


@pytest.fixture(scope="module")
def linear_kernel():
    """Compiled afresh, because cached code cannot be inspected."""
    Engine([random_track(np.random.default_rng(0))])
    fresh = numba.njit(_nrt=False, error_model="numpy")(linear.push.py_func)
    fresh.compile(linear.push.signatures[0])
    return fresh


def test_the_assembly_does_its_arithmetic_on_vectors(linear_kernel):
    assembly = linear_kernel.inspect_asm(linear_kernel.signatures[0])
    x86 = r"\bv?(?:add|sub|mul|div|fn?m(?:add|sub)\d+)"
    arm = r"\bf(?:add|sub|mul|div|mla|mls|madd|msub)"
    vector = re.findall(rf"{x86}ps\b|{arm}(?:\.4s|\s+v\d+\.4s)", assembly)
    scalar = re.findall(rf"{x86}s[sd]\b|{arm}\s+[sd]\d", assembly)
    assert len(vector) > 80
    assert len(scalar) <= len(vector) / 50
    features = numba.config.CPU_FEATURES or llvm.get_host_cpu_features().flatten()
    assert "+avx512f" not in features or "zmm" in assembly
    assert "+avx2" not in features or re.search("[yz]mm", assembly)


def test_the_kernel_cannot_allocate(linear_kernel):
    assert not re.search("alloc(?!a)", linear_kernel.inspect_llvm(linear_kernel.signatures[0]), re.IGNORECASE)


def test_pushing_rows_takes_no_memory():
    rng = np.random.default_rng(0)
    engine = Engine([random_track(rng, kind) for kind in KINDS for _ in range(8)])
    rows = list(noise_rows(rng, 500)[:, None])
    first = engine.push(rows[0])
    tracemalloc.start()
    reused = all(engine.push(row) is first for row in rows)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert reused
    assert peak < first.nbytes / 2


@realtime_kernel
def apply_functions(memory, places):
    values = view(memory, places[0])
    for i in range(values.shape[0]):
        values[i, 1] = exp2(values[i, 0])
        values[i, 2], values[i, 3] = log2_add(values[i, 0], values[i, 0] * 0.0)


def test_the_polynomials_are_as_accurate_as_they_claim():
    arena = Arena()
    places = np.array([arena.zeros(4000, 4)], PLACE)
    memory = arena.memory()
    x, power, total, share = contents(memory, places[0])[:, :, 0, 0].swapaxes(0, 1)
    x[:] = np.linspace(-60, 60, x.size).reshape(x.shape)
    apply_functions(memory, places)
    exact = np.exp2(x.astype(float))
    np.testing.assert_allclose(power, exact, rtol=3e-7)
    np.testing.assert_allclose(total, np.log2(exact + 1), atol=3e-6, rtol=1e-7)
    np.testing.assert_allclose(share, exact / (exact + 1), atol=2e-7)
    assert set(share[abs(x) > 30]) == {0.0, 1.0}
