processing_sources += files(
  'picture.c',
  'pointwise.c',
  'pyramid.c',
  'tally.c',
)

cpu_kernel_sources += files(
  'picture-cpu.c',
  'pointwise-cpu.c',
  'pyramid-cpu.c',
  'row-cpu.c',
  'tally-cpu.c',
)
kernel_names += ['picture', 'pointwise', 'pyramid', 'tally']
