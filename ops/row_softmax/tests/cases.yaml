version: 2
golden: golden.py:row_softmax
dtype: [float32, float16, bfloat16]
inputs:
  x: {shape: [rows, length]}

cases:
  # A register holds 64 floats.
  - name: tails
    sizes: {rows: 3, length: [1, 63, 64, 65]}
  - name: more_rows_than_cores
    sizes: {rows: 200, length: 300}
  - name: longest_row
    sizes: {rows: 2, length: 12288}
  - name: too_long
    sizes: {rows: 1, length: 12289}
    refused: 561002
