processing_sources += files(
  'cube.c',
  'endmembers.c',
  'moments.c',
  'references.c',
  'resample.c',
  'search.c',
  'spectra.c',
  'weights.c',
)
cpu_kernel_sources += files('panel-cpu.c')
foreach name : ['cube', 'moments', 'search', 'weights']
  kernel_names += name
  cpu_kernel_sources += files(name + '-cpu.c')
endforeach
