import('i18n').gettext('nadir', preset: 'glib', args: ['--add-comments=Translators'])
