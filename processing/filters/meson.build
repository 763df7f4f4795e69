processing_sources += files(
  'filter.c',
  'wavelets.c',
)

cpu_kernel_sources += files('patch-cpu.c')
