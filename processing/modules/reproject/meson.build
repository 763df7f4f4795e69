processing_sources += files('target.c')
