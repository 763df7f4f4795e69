processing_sources += files(
  'class-list.c',
  'codes.c',
  'recode.c',
)

cpu_kernel_sources += files('recode-cpu.c')
kernel_names += 'recode'
