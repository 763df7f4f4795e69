processing_sources += files(
  'areas.c',
  'band.c',
  'class-map.c',
  'geodesic.c',
  'grid.c',
  'ground.c',
  'image.c',
  'packing.c',
  'stack.c',
  'sun.c',
  'transformer.c',
)

subdir('features')
subdir('operations')
subdir('resample')
