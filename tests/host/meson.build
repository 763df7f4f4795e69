# `host_cuda` stands in for `cuda`: the same .cu files, compiled as C++ and run on the CPU.
host_kernels = []
foreach source : cuda_sources
  host_kernels += configure_file(input: 'kernel.cpp.in', output: fs.stem(source) + '-cu.cpp',
                                 configuration: {'NAME': fs.name(source)})
endforeach

host_arguments = ['-DNADIR_TARGET=cuda', '-ffp-contract=off', '-fno-strict-aliasing', '-fno-exceptions',
                  '-fno-rtti', '-fno-sanitize=vptr', '-Wno-unknown-pragmas', '-Wno-unused-parameter',
                  '-Wno-missing-field-initializers', '-DNADIR_LAUNCH_STEPS=1e7']

host_cuda = declare_dependency(
  link_with: static_library(
    'host-executor', 'faults.cpp', 'fibre.cpp', 'grid.cpp', 'interop.cpp', 'runtime.cpp',
    host_kernels, kernel_tables,
    c_args: '-DNADIR_TARGET=cuda',
    cpp_args: host_arguments,
    cpp_pch: '../../tools/pch/executor-headers.h',
    include_directories: [processing_include, cuda_include],
    dependencies: [dependency('threads'), opengl],
    override_options: ['optimization=1'],
  ),
  link_args: '-Wl,--wrap=nadir_cuda_open',
  include_directories: cuda_include,
)

executable('test-executor', 'test-executor.cpp', cpp_args: host_arguments,
           dependencies: [processing, host_cuda])
