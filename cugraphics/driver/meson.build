cug_sources += files('cug-debug.c', 'cug-driver.c', 'cug-driver-error.c')
