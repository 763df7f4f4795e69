processing_sources += files(
  'densify.c',
  'features.c',
  'placing.c',
  'result-table.c',
  'shapes.c',
)
