processing_sources += files(
  'densify.c',
  'features.c',
  'longitudes.c',
  'placing.c',
  'result-table.c',
  'shapes.c',
)
