processing_sources += files(
  'archive-unpack.c',
  'archive.c',
  'input-path.c',
  'local-file.c',
  'location.c',
  'relocation.c',
)

subdir('catalogue')
subdir('formats')
subdir('products')
subdir('remote')
subdir('vector')
