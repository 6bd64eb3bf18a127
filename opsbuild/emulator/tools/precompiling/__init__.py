"""GCC's precompiled headers, made from the start of a preprocessed source, and objects made from all of it.

They are found by that text itself, so none can be stale, and none brings in a header that a source lacks.
"""
