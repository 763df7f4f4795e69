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
cpu_kernel_sources += files('panel-cpu.c')
foreach name : ['cube', 'hull', 'mixture', 'moments', 'purify', 'search', 'strongest', 'weights']
  kernel_names += name
  cpu_kernel_sources += files(name + '-cpu.c')
endforeach
