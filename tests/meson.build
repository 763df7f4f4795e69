add_languages('cpp', native: false)
opengl = declare_dependency()
if has_window
  opengl = declare_dependency(compile_args: '-DNADIR_HAS_WINDOW', dependencies: dependency('epoxy'))
endif
subdir('host')

cli_on_host = executable('nadir-cli-host', link_whole: cli_library, dependencies: [processing, host_cuda])
if has_window
  executable('nadir-host', link_whole: application_library, dependencies: [ui, host_cuda])
endif

# Under the sanitizers each run loads GDAL itself, or the leak check would search it after every one.
fork_server_arguments = get_option('b_sanitize') == 'none' ? ['-DLOADS_GDAL'] : []
# -fPIC and -shared win over the arguments of a build whose programs have a fixed address.
fork_server = shared_module('fork-server', 'fork-server.c', override_options: ['b_sanitize=none'],
                            c_args: fork_server_arguments + '-fPIC', link_args: '-shared',
                            dependencies: loaded_headers)

checkers = {}
foreach name, back_end : {'host': host_cuda, 'card': cuda}
  checkers += {name: executable('check-pipeline-' + name, 'check-pipeline.c',
                                dependencies: [processing, back_end],
                                link_args: '-Wl,--wrap=nadir_backend_run')}
  executable('test-device-' + name, 'test-device.c', dependencies: [processing, back_end, opengl])
endforeach
check_wrong_kernels = executable('check-wrong-kernels', 'check-wrong-kernels.c',
                                 dependencies: [processing, host_cuda])

# test_programs.py runs every program named test-*.
subdir('engine')
subdir('fuzz')
foreach name : ['test-difference', 'test-heap', 'test-legend-edits', 'test-measure', 'test-placement', 'test-plot',
                'test-table']
  executable(name, name + '.c', dependencies: [processing, host_cuda])
endforeach

executable('test-location', 'test-location.c', dependencies: [processing, dependency('libtiff-4')])
executable('test-remote', 'test-remote.c', dependencies: [processing, dependency('libtiff-4')])
foreach name : ['test-prediction', 'test-search']
  executable(name, name + '.c', dependencies: [processing, host_cuda], link_args: '-Wl,--wrap=nadir_backend_run')
endforeach

# All that the tests marked `unsanitized` or `numerical` run.
alias_target('optimised', nadir_cli, cli_on_host, fork_server, checkers['host'], check_wrong_kernels, thread_tests)
