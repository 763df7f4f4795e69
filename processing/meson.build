processing_include = include_directories('.')

# Debian's libgeotiff has no pkg-config file, and keeps its headers in a folder of their own.
geotiff = dependency('libgeotiff', required: false, include_type: 'system')
if not geotiff.found()
  geotiff = declare_dependency(
    dependencies: cc.find_library('geotiff'),
    compile_args: ['-isystem/usr/include/geotiff', '-isystem/usr/include/libgeotiff'],
  )
endif

# These are loaded when first needed, by the names of the libraries that their headers belong to.
loaded_libraries = {
  'gdal': dependency('gdal', version: '>= 3.6', include_type: 'system'),
  'curl': dependency('libcurl', version: '>= 7.85', include_type: 'system'),
  'lapacke': dependency('lapacke', include_type: 'system'),
}
loaded_headers = []
foreach name, library : loaded_libraries
  # As the linker would, look first in pkg-config's folder. Debian's file names one without GDAL.
  path = run_command(
    cc.cmd_array(), '-B' + library.get_variable(pkgconfig: 'libdir'), '-print-file-name=lib@0@.so'.format(name),
    check: true,
  ).stdout().strip()
  soname = run_command('objdump', '-p', path, check: true).stdout().split('SONAME')[1].split()[0]
  loaded_headers += declare_dependency(
    dependencies: library.partial_dependency(compile_args: true),
    compile_args: '-DNADIR_@0@_LIBRARY="@1@"'.format(name.to_upper(), soname),
  )
endforeach

public_dependencies = [
  dependency('gio-2.0', version: '>= 2.74', include_type: 'system'),
  dependency('json-glib-1.0', include_type: 'system'),
  dependency('pangocairo', include_type: 'system'),
  dependency('threads'),
  cc.find_library('m'),
]
private_dependencies = [
  dependency('libtiff-4', version: '>= 4.5'),
  geotiff,
  loaded_headers,
  cc.find_library('dl'),
  dependency('proj'),
  dependency('libdeflate'),
  dependency('libzstd'),
  dependency('libarchive'),
]

# Each folder adds to these. A kernel name stands for a CPU kernel file and for cuda/NAME.cu.
processing_sources = []
cpu_kernel_sources = []
kernel_names = []
foreach folder : ['base', 'engine', 'raster', 'display', 'source', 'export', 'pipeline', 'methods', 'modules',
                  'simulate', 'gpu-check', 'project', 'figure', 'job']
  subdir(folder)
endforeach

table_declarations = []
table_entries = []
foreach name : kernel_names
  table = 'NADIR_TARGETED(nadir_kernels_@0@)'.format(name.underscorify())
  table_declarations += 'extern const NadirKernel @0@[];'.format(table)
  table_entries += table + ','
endforeach
kernel_tables = configure_file(
  input: 'engine/kernel-tables.c.in',
  output: 'kernel-tables.c',
  configuration: {'DECLARATIONS': '\n'.join(table_declarations), 'ENTRIES': ' '.join(table_entries)},
)

# Without contraction every back end rounds alike, so pixels at a class limit fall on the same side.
maths_arguments = ['-fno-math-errno', '-fno-trapping-math', '-ffp-contract=off']
# Sanitizers prevent vectorisation anyway, and make -O3 take five times as long to compile.
if get_option('b_sanitize') == 'none'
  maths_arguments = ['-O3'] + maths_arguments
endif
instruction_sets = {'baseline': []}
x86_flags = {
  'avx2': ['-mavx2', '-mfma'],
  'avx512': ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mfma', '-mprefer-vector-width=512'],
}
built = configuration_data()
foreach name : host_machine.cpu_family() == 'x86_64' ? get_option('instruction_sets') : []
  instruction_sets += {name: x86_flags[name]}
  built.set('NADIR_HAS_' + name.to_upper(), true)
endforeach
configure_file(output: 'built-instruction-sets.h', configuration: built)

cpu_kernels = []
foreach name, flags : instruction_sets
  cpu_kernels += static_library(
    'kernels-' + name, cpu_kernel_sources, kernel_tables,
    c_args: maths_arguments + flags + ['-DNADIR_TARGET=' + name],
    c_pch: name == 'baseline' ? [] : '../tools/pch/vector-headers.h',
  )
endforeach

processing_library = static_library(
  'processing', processing_sources,
  c_args: maths_arguments,
  c_pch: '../tools/pch/glib-headers.h',
  link_whole: cpu_kernels,
  dependencies: public_dependencies + private_dependencies,
)
processing = declare_dependency(
  link_with: processing_library,
  link_args: '-Wl,--export-dynamic-symbol=curl_*', # see formats/gdal.c
  include_directories: processing_include,
  dependencies: public_dependencies,
)
