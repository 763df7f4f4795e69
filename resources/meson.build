i18n = import('i18n')
resources = import('gnome').compile_resources('resources', 'nadir.gresource.xml')

install_data('icons' / application_id + '.svg', install_dir: get_option('datadir') / 'icons/hicolor/scalable/apps')
i18n.merge_file(
  input: application_id + '.desktop.in',
  output: application_id + '.desktop',
  type: 'desktop',
  po_dir: '../po',
  install: true,
  install_dir: get_option('datadir') / 'applications',
)
i18n.merge_file(
  input: application_id + '.metainfo.xml.in',
  output: application_id + '.metainfo.xml',
  po_dir: '../po',
  install: true,
  install_dir: get_option('datadir') / 'metainfo',
)
install_data(application_id + '.mime.xml', rename: application_id + '.xml',
             install_dir: get_option('datadir') / 'mime/packages')
