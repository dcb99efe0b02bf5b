# NoiseMix (Vartanian, 2018) with the thesis's defaults: the original and one noisy version.
variants:
  - name: noisemix
    steps: [noisemix]
