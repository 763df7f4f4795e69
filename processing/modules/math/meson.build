processing_sources += files('expression.c')
