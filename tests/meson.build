add_languages('cpp', native: false)
subdir('host')

executable('nadir-cli-host', link_whole: cli_library, dependencies: [processing, host_cuda])
if has_window
  executable('nadir-host', link_whole: application_library, dependencies: [ui, host_cuda])
endif
