rig_arguments = ['-DNADIR_TARGET=baseline']
rig = static_library('rig', 'rig.c', c_args: rig_arguments, dependencies: processing)
engine_tests = ['test-engine', 'test-live']
foreach name : engine_tests
  executable(name, name + '.c', link_with: rig, dependencies: processing)
endforeach

# The same under ThreadSanitizer, which cannot share a program with the other sanitizers. Only the
# engine is compiled again: the linker takes what else is needed from `processing`.
thread_tests = []
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

engine_sources = []
foreach source : processing_sources
  path = '@0@'.format(source)
  if path.startswith('processing/engine/') or path == 'processing/display/live.c'
    engine_sources += source
  endif
endforeach

thread_arguments = ['-fsanitize=thread', '-g1']
thread_link_arguments = ['-fsanitize=thread']
foreach name : ['mutex_lock', 'mutex_unlock', 'cond_wait', 'cond_wait_until', 'atomic_ref_count_dec',
                'atomic_rc_box_release_full', 'bytes_unref', 'bytes_new_with_free_func',
                'thread_pool_new', 'thread_pool_push']
  thread_link_arguments += '-Wl,--wrap=g_' + name
endforeach
watched_engine = static_library('watched-engine', engine_sources, 'rig.c', 'glib-ordering.c',
                                c_args: rig_arguments + thread_arguments, dependencies: processing)
foreach name : engine_tests
  thread_tests += executable(name + '-threads', name + '.c', c_args: thread_arguments,
                             link_args: thread_link_arguments, link_whole: watched_engine,
                             dependencies: processing)
endforeach
