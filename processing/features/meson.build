processing_sources += files(
  'features.c',
  'geometry.c',
  'painting.c',
  'shapes.c',
  'vector-read.c',
)
