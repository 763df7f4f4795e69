project(
  'nadir', 'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'cpp_std=gnu++17', 'warning_level=2', 'buildtype=debugoptimized',
                    'b_staticpic=false'],
)

fs = import('fs')
cc = meson.get_compiler('c')
top_include = include_directories('.')
application_id = 'org.nadir.Nadir'

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DNADIR_VERSION="@0@"'.format(meson.project_version()),
  '-DNADIR_APPLICATION_ID="@0@"'.format(application_id),
  '-DGETTEXT_PACKAGE="nadir"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-Wno-unused-parameter',
  '-Wno-missing-field-initializers',
  '-Wshadow',
  '-Wmissing-prototypes',
  '-Wformat=2',
  language: 'c',
)

subdir('processing')
subdir('cuda')

epoxy = dependency('epoxy', required: get_option('window'))
window_dependencies = [
  dependency('gtk4', version: '>= 4.8', required: get_option('window'), include_type: 'system'),
  dependency('libadwaita-1', version: '>= 1.2', required: get_option('window'), include_type: 'system'),
  epoxy,
]
has_window = true
foreach library : window_dependencies
  has_window = has_window and library.found()
endforeach
if has_window
  subdir('resources')
  subdir('render')
  subdir('ui')
endif

subdir('app')
subdir('tools')
subdir('po')
if get_option('tests')
  subdir('tests')
endif

summary({'Window': has_window, 'CUDA': has_cuda}, bool_yn: true)
