processing_sources += files(
  'country.c',
  'landscape.c',
  'noise.c',
  'simulate.c',
)
