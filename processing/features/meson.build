processing_sources += files(
  'densify.c',
  'features.c',
  'geometry.c',
  'painting.c',
  'placing.c',
  'result-table.c',
  'shapes.c',
  'vector-read.c',
)
