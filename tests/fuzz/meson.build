executable('test-samples', 'test-samples.c', 'targets.c', dependencies: [processing, host_cuda],
           c_args: '-DSAMPLES="@0@"'.format(meson.current_source_dir() / 'samples'))

# Any build compiles the entry point, but only fuzz.sh's links it.
fuzz_entry = static_library('fuzz-entry', 'fuzzer.c', dependencies: processing)
if cc.get_id() == 'clang'
  executable('fuzzer', 'targets.c', link_whole: fuzz_entry, dependencies: processing,
             link_args: '-fsanitize=fuzzer', link_language: 'cpp', build_by_default: false)
endif
