processing_sources += files(
  'densify.c',
  'features.c',
  'geometry.c',
  'painting.c',
  'placing.c',
  'shapes.c',
  'vector-read.c',
)
