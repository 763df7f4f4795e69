processing_sources += files(
  'codes.c',
  'recode.c',
)

cpu_kernel_sources += files('recode-cpu.c')
kernel_names += 'recode'
