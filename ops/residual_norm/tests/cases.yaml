version: 2
golden: golden.py:residual_norm
dtype: [bfloat16, float16, float32]
inputs:
  x: {shape: [t, h]}
  residual: {shape: [t, h]}
  gamma: {shape: [h]}
attributes: {epsilon: 1.0e-6}

cases:
  - name: rows
    sizes: {t: [1, 50], h: [7, 1024]}
  # Here a kernel that ignored epsilon would be far off.
  - name: large_epsilon
    sizes: {t: 3, h: 100}
    attributes: {epsilon: 0.5}
  - name: long_rows
    sizes: {t: 50, h: [3584, 3585, 9001]}
  - name: wrong_gamma
    sizes: {t: 2, h: 8}
    inputs: {gamma: {shape: [h + 1]}}
    outputs: {y: {shape: [t, h]}, sum: {shape: [t, h]}}
    refused: 561002
