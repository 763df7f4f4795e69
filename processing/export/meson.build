processing_sources += files(
  'cog.c',
  'export.c',
  'overview.c',
  'spool.c',
  'staged-file.c',
  'storage.c',
  'tiff-writer.c',
  'tile-codec.c',
  'tile-stream.c',
)
