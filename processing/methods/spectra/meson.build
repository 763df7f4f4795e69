processing_sources += files(
  'components.c',
  'cube.c',
  'endmembers.c',
  'hull.c',
  'matcher.c',
  'materials-report.c',
  'materials.c',
  'mixture.c',
  'moments.c',
  'purify.c',
  'references.c',
  'resample.c',
  'search.c',
  'spectra.c',
  'strongest.c',
  'weights.c',
)

cpu_kernel_sources += files(
  'cube-cpu.c',
  'hull-cpu.c',
  'mixture-cpu.c',
  'moments-cpu.c',
  'panel-cpu.c',
  'purify-cpu.c',
  'search-cpu.c',
  'strongest-cpu.c',
  'weights-cpu.c',
)
kernel_names += ['cube', 'hull', 'mixture', 'moments', 'purify', 'search', 'strongest', 'weights']
