"""What runs when a wheel is imported. A wheel carries a copy of this folder, beside one of `runtime`.

So it too imports only those two, the standard library and torch.
"""
