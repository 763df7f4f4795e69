rig_sources = ['rig.c']
rig_link_arguments = []
if get_option('b_sanitize') == 'thread'
  rig_sources += 'glib-ordering.c'
  foreach name : ['mutex_lock', 'mutex_unlock', 'cond_wait', 'cond_wait_until', 'atomic_ref_count_dec',
                  'atomic_rc_box_release_full', 'bytes_unref', 'bytes_new_with_free_func',
                  'thread_pool_new', 'thread_pool_push']
    rig_link_arguments += '-Wl,--wrap=g_' + name
  endforeach
endif
rig = static_library('rig', rig_sources, c_args: '-DNADIR_TARGET=baseline', dependencies: processing)

foreach name : ['test-engine', 'test-live']
  executable(name, name + '.c', link_whole: rig, link_args: rig_link_arguments, dependencies: processing)
endforeach
