processing_sources += files(
  'country.c',
  'example-inputs.c',
  'landscape.c',
  'materials.c',
  'noise.c',
  'simulate-cube.c',
  'simulate.c',
)
