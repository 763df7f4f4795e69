processing_sources += files(
  'areas.c',
  'band.c',
  'geodesic.c',
  'grid.c',
  'ground.c',
  'image.c',
  'sun.c',
  'transformer.c',
)

subdir('features')
subdir('operations')
subdir('resample')
