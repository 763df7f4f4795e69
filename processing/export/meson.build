processing_sources += files(
  'export.c',
  'staged-file.c',
  'storage.c',
  'tile-codec.c',
)
