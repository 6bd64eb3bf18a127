import numpy as np


def residual_norm(x, residual, gamma, epsilon):
    total = x + residual
    return total / np.sqrt(np.mean(total**2, axis=-1, keepdims=True) + epsilon) * gamma, total
