processing_sources += files(
  'bayes-shrink.c',
  'levels.c',
)

cpu_kernel_sources += files('detail-sums-cpu.c')
kernel_names += 'detail-sums'
