processing_sources += files(
  'acca.c',
  'cover.c',
  'fmask.c',
  'keys.c',
  'quality.c',
  'threshold.c',
)
