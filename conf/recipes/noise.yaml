# The original and two noisy rows. Needs no labels.
variants:
  - name: noise
    copies: 2
    steps: [noise]
