installed_tests_dir = get_option('prefix') / get_option('libexecdir') / 'installed-tests' / package_name

subdir('fake-driver')
