processing_sources += files(
  'arena.c',
  'band.c',
  'error.c',
  'grid.c',
  'ground.c',
  'notes.c',
  'number.c',
  'sample.c',
  'sun.c',
  'transformer.c',
)
