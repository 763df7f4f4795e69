processing_sources += files('transitions.c')
