processing_sources += files(
  'input-file.c',
  'json.c',
  'lazy-json.c',
  'path.c',
  'rows.c',
  'staged-file.c',
  'temporary-file.c',
  'text.c',
  'tiff-predictor.c',
  'whereabouts.c',
)
