processing_sources += files(
  'calibration.c',
  'indices.c',
  'temperature.c',
)

cpu_kernel_sources += files('index-cpu.c')
kernel_names += 'index'
