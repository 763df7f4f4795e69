figure_dependencies = [processing, dependency('pangocairo', include_type: 'system')]
figure = declare_dependency(
  link_with: static_library(
    'figure',
    'compose.c',
    'coordinates.c',
    'keys.c',
    'layout.c',
    'map-layer.c',
    'map.c',
    'page-file.c',
    'pen.c',
    'plot.c',
    'sources.c',
    'wording.c',
    include_directories: top_include,
    dependencies: figure_dependencies + [dependency('libdeflate')],
  ),
  include_directories: top_include,
  dependencies: figure_dependencies,
)
