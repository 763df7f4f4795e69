processing_sources += files(
  'job.c',
  'output-writers.c',
  'output.c',
)
