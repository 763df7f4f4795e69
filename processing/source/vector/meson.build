processing_sources += files(
  'csv-features.c',
  'geometry.c',
  'painting.c',
  'vector-read.c',
)
