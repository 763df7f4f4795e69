processing_sources += files(
  'example-inputs.c',
  'geography.c',
  'landscape.c',
  'materials.c',
  'noise.c',
  'simulate-cube.c',
  'simulate-series.c',
  'simulate.c',
)
