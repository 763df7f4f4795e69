cuda_include = include_directories('.')
# These define functions that a header names, so unity.sh cannot put them in a namespace.
separate_sources = files('device.cu', 'gaps.cu', 'interop.cu', 'match.cu')
kernel_sources = []
foreach name : kernel_names
  if name != 'match'
    kernel_sources += files(name + '.cu')
  endif
endforeach
cuda_sources = separate_sources + kernel_sources

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
has_cuda = nvcc.found()
if has_cuda
  # Machine code for each architecture, and the oldest one's PTX, which any later card can compile.
  known_architectures = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
  code_arguments = []
  foreach number : get_option('gpu_architectures')
    if 'sm_' + number in known_architectures
      if code_arguments.length() == 0
        code_arguments += '-gencode=arch=compute_@0@,code=compute_@0@'.format(number)
      endif
      code_arguments += '-gencode=arch=compute_@0@,code=sm_@0@'.format(number)
    endif
  endforeach

  # Builds for testing only need to know that the kernels compile, and this is several times quicker.
  if get_option('b_sanitize') != 'none' and '--Ofast-compile' in run_command(nvcc, '--help', check: true).stdout()
    code_arguments += '--Ofast-compile=max'
  else
    code_arguments += ['-O3', '-lineinfo']
  endif

  # A sanitized build has few files, since nvcc takes a second for its own headers in each.
  nvcc_sources = cuda_sources
  if get_option('b_sanitize') != 'none'
    nvcc_sources = [custom_target(input: kernel_sources, output: 'unity.cu', capture: true,
                                  command: [find_program('unity.sh'), '@INPUT@'])] + separate_sources
  endif

  # nvcc is run directly: meson's own CUDA support hands it flags that it rejects, and links the shared
  # runtime. The static one lets the same program start on a machine without a driver.
  compile_cuda = generator(
    nvcc,
    output: '@BASENAME@.o',
    depfile: '@BASENAME@.d',
    arguments: code_arguments + [
      '-std=c++17', '-fmad=false', '-DNADIR_TARGET=cuda',
      '-Xcompiler=-fPIC,-Wall' + (get_option('werror') ? ',-Werror' : ''),
      '-I' + meson.project_source_root() / 'processing', '-I' + meson.current_source_dir(),
      '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
    ] + (get_option('werror') ? ['-Werror=all-warnings'] : []),
  )

  toolkit = fs.parent(fs.parent(nvcc.full_path()))
  cuda_library = static_library(
    'cuda-back-end', compile_cuda.process(nvcc_sources), kernel_tables,
    c_args: '-DNADIR_TARGET=cuda',
    include_directories: processing_include,
  )
  cuda_runtime = [
    cc.find_library('cudart_static', dirs: [toolkit / 'lib64', toolkit / 'lib', '/usr/local/cuda/lib64']),
    cc.find_library('stdc++'),
    cc.find_library('dl'),
    cc.find_library('rt'),
  ]
else
  cuda_library = static_library('cuda-absent', 'absent.c', include_directories: processing_include)
  cuda_runtime = []
endif

build_id = custom_target(
  input: [processing_library, cuda_library],
  output: 'build-id.c',
  command: [find_program('build-id.sh'), '@INPUT@'],
  capture: true,
)
cuda = declare_dependency(
  link_with: [cuda_library, static_library('build-id', build_id, include_directories: processing_include)],
  include_directories: cuda_include,
  dependencies: cuda_runtime,
)
