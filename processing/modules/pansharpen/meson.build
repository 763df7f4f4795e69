processing_sources += files('sharpener.c')
