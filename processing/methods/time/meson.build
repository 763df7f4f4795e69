processing_sources += files(
  'mad.c',
  'pairing.c',
  'profile.c',
  'series.c',
)

cpu_kernel_sources += files(
  'change-cpu.c',
  'compositing-cpu.c',
)
kernel_names += ['change', 'compositing']
