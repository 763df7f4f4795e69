processing_sources += files(
  'cog.c',
  'export.c',
  'overview.c',
  'polygons.c',
  'spool.c',
  'storage.c',
  'tiff-writer.c',
  'tile-codec.c',
  'tile-stream.c',
  'vector-writer.c',
)
