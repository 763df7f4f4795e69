processing_sources += files(
  'features.c',
  'geometry.c',
  'shapes.c',
  'vector-read.c',
  'vector-writer.c',
)
