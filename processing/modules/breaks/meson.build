processing_sources += files(
  'fit.c',
  'plot.c',
)
