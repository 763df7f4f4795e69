processing_sources += files(
  'acca.c',
  'bitmap.c',
  'cover.c',
  'fmask.c',
  'footprints.c',
  'keys.c',
  'quality.c',
  'shadows.c',
  'threshold.c',
)
