"""A program that writes a .mat file's matrices to standard output as .npz.

It runs in its own process, because SciPy's parser can crash the interpreter on a damaged file.
"""

import io
import sys

import numpy as np
from scipy.io import loadmat

if __name__ == "__main__":
    try:
        contents = loadmat(sys.argv[1], appendmat=False)
    except NotImplementedError:
        sys.exit("it is a version 7.3 file; in MATLAB, save it again with save(..., '-v7')")
    arrays = {name: value for name, value in contents.items() if isinstance(value, np.ndarray)}
    matrices = {name: a for name, a in arrays.items() if a.dtype.kind in "fiub" and a.ndim == 2 and a.size > 1}
    np.savez(archive := io.BytesIO(), np.array(list(matrices), str), *matrices.values())
    sys.stdout.buffer.write(archive.getvalue())
