import numpy as np
import pytest
from numba import njit

from fastswarm.kernels.blocks import elementary
from fastswarm.kernels.machine.host import TILE
from fastswarm.kernels.machine.pointers import floats
from fastswarm.kernels.machine.vector import load, store

SPANS = {
    "tanh": np.linspace(-12, 12, 6399),
    "exp": np.linspace(-20, 5, 6399),
    "log": np.geomspace(1e-20, 1e20, 6399),
    "asinh": np.sinh(np.linspace(-40, 40, 6399)),
    "quick_sqrt": np.append(0, np.geomspace(1e-30, 1e30, 6398)),
}


@pytest.mark.parametrize("name", SPANS)
def test_close_to_numpy_and_keeps_nan(name):
    function = getattr(elementary, name)

    @njit
    def apply(address, count):
        for at in range(0, count, TILE):
            store(floats(address), at, function(load(floats(address), at)))

    values = np.append(SPANS[name], np.nan).astype("f")
    expected = getattr(np, name.removeprefix("quick_"))(values.astype(float))
    apply(values.ctypes.data, len(values))
    np.testing.assert_allclose(values, expected, rtol=5e-6 if name.startswith("quick") else 2e-6, atol=5e-7)
