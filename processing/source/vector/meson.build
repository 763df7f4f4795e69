processing_sources += files(
  'geometry.c',
  'vector-read.c',
)
