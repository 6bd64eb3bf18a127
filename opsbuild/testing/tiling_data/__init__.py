"""`opsbuild tiling`: what a tiling function decides, with its fields by name."""
