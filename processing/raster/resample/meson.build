processing_sources += files(
  'align.c',
  'crop.c',
  'offsets.c',
)

cpu_kernel_sources += files('warp-cpu.c')
kernel_names += 'warp'
