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
cpu_kernel_sources += files(
  'cube-cpu.c',
  'moments-cpu.c',
  'panel-cpu.c',
  'search-cpu.c',
  'weights-cpu.c',
)
kernel_names += ['cube', 'moments', 'search', 'weights']
