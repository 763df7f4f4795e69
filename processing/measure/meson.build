processing_sources += files(
  'limit.c',
  'region.c',
  'statistics.c',
)

kernel_names += 'measure'
cpu_kernel_sources += files('measure-cpu.c')
