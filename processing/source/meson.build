processing_sources += files(
  'archive-unpack.c',
  'archive.c',
  'input-path.c',
  'local-file.c',
  'location.c',
  'relocation.c',
)

subdir('formats')
subdir('products')
subdir('vector')
