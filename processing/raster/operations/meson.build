processing_sources += files(
  'picture.c',
  'pointwise.c',
  'pyramid.c',
  'tally.c',
)

cpu_kernel_sources += files(
  'codes-cpu.c',
  'picture-cpu.c',
  'pointwise-cpu.c',
  'pyramid-cpu.c',
  'row-cpu.c',
  'tally-cpu.c',
)
kernel_names += ['codes', 'picture', 'pointwise', 'pyramid', 'tally']
