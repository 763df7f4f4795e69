processing_sources += files('input-file.c')

subdir('formats')
subdir('products')
subdir('vector')
