processing_sources += files(
  'compositing.c',
  'harmonics.c',
  'harmonise.c',
  'mad.c',
  'pairing.c',
  'profile.c',
  'series-scenes.c',
  'series.c',
  'units.c',
)

cpu_kernel_sources += files(
  'change-cpu.c',
  'compositing-cpu.c',
)
kernel_names += ['change', 'compositing']
