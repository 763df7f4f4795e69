processing_sources += files(
  'job.c',
  'output.c',
  'writing.c',
)
