render = declare_dependency(
  link_with: static_library(
    'render',
    'renderer.c',
    'texture-feed.c',
    'tile-store.c',
    'viewport.c',
    include_directories: top_include,
    dependencies: [processing, epoxy],
  ),
  include_directories: top_include,
  dependencies: processing,
)
