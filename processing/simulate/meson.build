processing_sources += files(
  'landscape.c',
  'noise.c',
  'simulate.c',
)
