processing_sources += files(
  'arena.c',
  'band.c',
  'error.c',
  'grid.c',
  'locator.c',
  'number.c',
  'sample.c',
  'temporary-file.c',
)
