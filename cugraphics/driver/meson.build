cug_sources += files('cug-debug.c', 'cug-driver.c', 'cug-driver-error.c')
cug_sources += files('cug-nvrtc.c', 'cug-nvrtc-search.c')
