processing_sources += files(
  'filter.c',
  'wavelets.c',
)

cpu_kernel_sources += files(
  'analyser-cpu.c',
  'patch-cpu.c',
)
