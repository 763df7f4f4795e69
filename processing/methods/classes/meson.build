processing_sources += files(
  'class-report.c',
  'codes.c',
)

cpu_kernel_sources += files('recode-cpu.c')
kernel_names += 'recode'
