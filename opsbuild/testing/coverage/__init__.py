"""`opsbuild test --coverage`: the tiling keys and the lines that a run reached."""
