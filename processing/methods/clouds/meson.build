processing_sources += files(
  'acca.c',
  'bitmap.c',
  'clouds.c',
  'cover.c',
  'fmask.c',
  'footprints.c',
  'keys.c',
  'quality.c',
  'shadows.c',
  'threshold.c',
)

cpu_kernel_sources += files('clouds-cpu.c')
kernel_names += 'clouds'
