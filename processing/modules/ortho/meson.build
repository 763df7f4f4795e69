processing_sources += files('camera.c')
