pixels_headers = files(
  'cug-array-convert.h',
  'cug-conversion.h',
  'cug-convert.h',
  'cug-frame.h',
  'cug-placement.h',
)
install_headers(pixels_headers, install_dir: header_dir / 'pixels')

cug_headers += pixels_headers
cug_sources += files(
  'cug-array-convert.c',
  'cug-conversion-geometry.c',
  'cug-conversion-settings.c',
  'cug-conversion-values.c',
  'cug-conversion.c',
  'cug-convert.c',
  'cug-find-range.c',
  'cug-frame-layout.c',
  'cug-frame-tensors.c',
  'cug-frame.c',
  'cug-placement.c',
  'plan/cug-picture.c',
  'plan/cug-pixel-arithmetic-check.c',
  'plan/cug-pixel-arithmetic.c',
  'plan/cug-pixel-cells.c',
  'plan/cug-pixel-overlap.c',
  'plan/cug-pixel-plan.c',
  'plan/cug-pixel-queue.c',
  'plan/cug-pixel-sides.c',
  'plan/cug-run-launch.c',
  'plan/cug-sampling-launch.c',
  'plan/cug-yuv-matrix.c',
)

pixel_kernel_headers = []
foreach name : [
  'color-maps.h', 'pixel-antialias.h', 'pixel-fetch.h', 'pixel-filters.h', 'pixel-fit.h',
  'pixel-gpu.cuh', 'pixel-meanings.h', 'pixel-params.h', 'pixel-platform.h', 'pixel-runs.h',
  'pixel-sample.h', 'pixel-sampling.h', 'pixel-store.h', 'pixel-unaligned.h', 'pixel-values.h',
  'pixel-variants.h', 'pixel-words.h', 'pixel-yuv.h',
]
  pixel_kernel_headers += fs.copyfile('kernels/cug-' + name)
endforeach

foreach kind : ['run', 'sampling']
  cug_generated += custom_target(
    input: custom_target(
      input: [fs.copyfile(f'kernels/cug-@kind@-kernels.cu'), pixel_kernel_headers],
      output: f'cug-@kind@-kernels.fatbin',
      command: fatbin_command,
    ),
    output: f'cug-@kind@-code.c',
    command: [embed_command, '--name', f'cug_@kind@_code', '@INPUT@'],
    capture: true,
  )
endforeach
