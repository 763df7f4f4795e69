import('i18n').gettext('nadir', preset: 'glib', install_dir: 'share/locale',
                       args: ['--add-comments=Translators', '--no-location'])

# The programs look in ../share/locale, whether they are installed or not.
run_command('mkdir', '-p', meson.project_build_root() / 'share', check: true)
run_command('ln', '-sfn', '../po', meson.project_build_root() / 'share/locale', check: true)
