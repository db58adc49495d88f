// SPDX-License-Identifier: LGPL-2.1-or-later

// Ends with an object of each kind alive, a GL image and buffer mapped, and waits pending.

import Cug from 'gi://CuGraphics?version=1.0';

const context = Cug.Context.get_default();
const stream = Cug.Stream.new(context);
const event = Cug.Event.new(context);
const pool = Cug.MemoryPool.new(context);
const buffer = pool.allocate(1 << 20);
const pinned = Cug.Buffer.new_pinned(context, 4096);
const texture = Cug.Texture.new(Cug.Array.new_2d(context, 'uint8', 4, 8, 8));
const kernel = Cug.Module.compile(context, '__global__ void empty () {}').get_kernel('empty');

const graph = Cug.Graph.begin(stream);
kernel.launch(1, 1, {stream});
graph.end();

const gl = Cug.GLContext.new_headless(context.get_device());
gl.make_current();
const image = Cug.GLImage.new_allocated(context, gl, 8, 8, 'rgba8');
const swapchain = Cug.Swapchain.new(context, gl);
swapchain.present(image.read());
const mapping = Cug.Mapping.new([image, Cug.GLBuffer.new_allocated(context, gl, 4096)], {stream});

globalThis.alive = [pool, pinned, texture, swapchain, mapping, mapping.get_surface(image)];

graph.launch(stream);
buffer.fill(1, stream);
event.record(stream);
buffer.read_async({stream});
stream.synchronize_async();
Cug.Module.compile_async(context, '__global__ void unfinished () {}');
