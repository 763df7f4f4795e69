# Manual pages and completion come from the programs' own help, so the programs must run here.
if not meson.can_run_host_binaries()
  subdir_done()
endif

reference = [find_program('python3'), files('reference.py')]
programs = {'nadir-cli': nadir_cli}
if has_window
  programs += {'nadir': nadir}
endif
foreach name, program : programs
  custom_target(output: name + '.1', command: [reference, 'man', program, '@OUTPUT@'],
                install: true, install_dir: get_option('mandir') / 'man1')
endforeach

custom_target(
  output: 'nadir-cli.bash',
  command: [reference, 'completion', nadir_cli, '@OUTPUT@'],
  depend_files: 'completion.bash',
  install: true,
  install_dir: get_option('datadir') / 'bash-completion' / 'completions',
)

documents = meson.project_source_root() / 'docs'
run_target('update-docs', command: [reference, 'modules', nadir_cli, documents / 'modules.md'])
manual = get_option('datadir') / 'doc' / 'nadir'
install_subdir(documents, install_dir: manual)
install_data(meson.project_source_root() / 'README.md', meson.project_source_root() / 'CHANGELOG.md',
             install_dir: manual)
