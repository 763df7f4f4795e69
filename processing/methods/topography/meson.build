processing_sources += files(
  'dem-coverage.c',
  'incidence.c',
  'pixel-sides.c',
)

cpu_kernel_sources += files('incidence-cpu.c')
kernel_names += 'incidence'
