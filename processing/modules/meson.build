# The registry. A module NAME is NAME/NAME.c, and if it has kernels, NAME/NAME-cpu.c and cuda/NAME.cu.
# One with further files lists them in NAME/meson.build.
modules = [
  'describe',
  'select',
  'gain',
  'calibrate',
  'destripe',
  'coregister',
  'mosaic',
  'reproject',
  'clip',
  'deconvolve',
  'restore',
  'denoise',
  'mask',
  'index',
  'math',
  'clouds',
  'terrain',
  'thermal',
  'slice',
  'sieve',
  'targets',
  'unmix',
  'detect',
  'pca',
  'zonal',
]

module_declarations = []
module_entries = []
foreach name : modules
  processing_sources += files(name / name + '.c')
  module_declarations += 'extern const NadirModule nadir_module_@0@;'.format(name)
  module_entries += '&nadir_module_@0@,'.format(name)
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
