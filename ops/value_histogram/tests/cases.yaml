version: 2
golden: golden.py:value_histogram
dtype: [bfloat16, float16, float32]
outputs: {counts: {dtype: int32}}
# The bins' edges are exact in float, so that no value is counted differently through rounding.
attributes: {bins: 16, least: 0.0, most: 1.0}

cases:
  - name: few_bins
    shape: [[1], [7, 100], [50001]]
  - name: more_bins_than_threads
    shape: [20000]
    attributes: {bins: 4096, most: 2.0}
  - name: too_many_bins
    shape: [10]
    attributes: {bins: 4097}
    refused: 561002
