cug_sources += []
