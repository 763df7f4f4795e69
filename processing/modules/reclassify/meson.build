processing_sources += files(
  'legend-edits.c',
  'reclassification.c',
)
