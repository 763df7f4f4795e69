# The registry. A module NAME is NAME/NAME.c, and if it has kernels, NAME/NAME-cpu.c and cuda/NAME.cu.
# One with further files lists them in NAME/meson.build.
modules = [
  'describe',
  'select',
  'gain',
  'calibrate',
  'dehaze',
  'illumination',
  'destripe',
  'pansharpen',
  'coregister',
  'mosaic',
  'composite',
  'trend',
  'season',
  'breaks',
  'change',
  'reproject',
  'ortho',
  'clip',
  'deconvolve',
  'restore',
  'denoise',
  'focal',
  'mask',
  'index',
  'tasseled-cap',
  'math',
  'dnbr',
  'surface-temperature',
  'hillshade',
  'slope',
  'clouds',
  'terrain',
  'thermal',
  'classify',
  'cluster',
  'lasso',
  'slice',
  'sieve',
  'distance',
  'buffer',
  'reclassify',
  'targets',
  'unmix',
  'match',
  'detect',
  'continuum',
  'pca',
  'mnf',
  'zonal',
  'profile',
  'sample',
  'accuracy',
]

module_declarations = []
module_entries = []
foreach name : modules
  processing_sources += files(name / name + '.c')
  module_declarations += 'extern const NadirModule nadir_module_@0@;'.format(name.underscorify())
  module_entries += '&nadir_module_@0@,'.format(name.underscorify())
  if fs.exists(name / name + '-cpu.c')
    kernel_names += name
    cpu_kernel_sources += files(name / name + '-cpu.c')
  endif
  if fs.exists(name / 'meson.build')
    subdir(name)
  endif
endforeach

processing_sources += configure_file(
  input: 'registry.c.in',
  output: 'registry.c',
  configuration: {'DECLARATIONS': '\n'.join(module_declarations), 'ENTRIES': ' '.join(module_entries)},
)
