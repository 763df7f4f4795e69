processing_sources += files(
  'picture.c',
  'pointwise.c',
  'pyramid.c',
  'tally.c',
)

cpu_kernel_sources += files('row-cpu.c')
foreach name : ['picture', 'pointwise', 'pyramid', 'tally']
  kernel_names += name
  cpu_kernel_sources += files(name + '-cpu.c')
endforeach
