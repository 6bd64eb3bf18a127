# `opsbuild test` runs these, and `opsbuild test --sweep 50` adds awkward shapes.
version: 2
golden: golden.py:add_example
dtype: [float32, int32]
range: [-100, 100]

cases:
  - name: aligned
    shape: [32, 4, 4, 4]
  # Less than a block, a part of a last block, and several tiles on every core.
  - name: tails
    shape: [[1], [7], [3, 343], [300007]]
