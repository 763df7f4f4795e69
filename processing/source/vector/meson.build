processing_sources += files(
  'geometry.c',
  'painting.c',
  'vector-read.c',
)
