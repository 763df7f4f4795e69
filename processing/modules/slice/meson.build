processing_sources += files('codes.c')
