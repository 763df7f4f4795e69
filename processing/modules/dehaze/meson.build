processing_sources += files(
  'dark-object.c',
  'model-report.c',
  'model.c',
  'solution.c',
)
