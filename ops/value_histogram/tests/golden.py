import numpy as np


def value_histogram(x, bins, least, most):
    # NumPy's last bin would take `most` too.
    return np.histogram(x[x < most], bins, (least, most))[0].astype(np.int32)
