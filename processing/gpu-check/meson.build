processing_sources += files(
  'cases.c',
  'difference.c',
  'examples.c',
  'gpu-check.c',
  'verdict.c',
)
