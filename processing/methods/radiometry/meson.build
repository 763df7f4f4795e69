processing_sources += files('calibration.c')
