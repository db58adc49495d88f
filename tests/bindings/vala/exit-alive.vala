// SPDX-License-Identifier: LGPL-2.1-or-later

// Ends with an object of each kind alive, a GL image and buffer mapped, and waits pending.

Object[] alive;

void start_everything () throws Error {
    var context = Cug.Context.get_default ();
    var stream = new Cug.Stream (context);
    var event = new Cug.Event (context);
    var pool = new Cug.MemoryPool (context);
    var buffer = pool.allocate (1 << 20);
    var pinned = new Cug.Buffer.pinned (context, 4096);
    var texture = new Cug.Texture (new Cug.Array.@2d (context, UINT8, 4, 8, 8));
    var kernel = Cug.Module.compile (context, "__global__ void empty () {}").get_kernel ("empty");

    var graph = Cug.Graph.begin (stream);
    kernel.launch ({ 1 }, { 1 }, null, stream);
    graph.end ();

    var gl = new Cug.GLContext.headless (context.device);
    gl.make_current ();
    var image = new Cug.GLImage.allocated (context, gl, 8, 8, RGBA8);
    var vertices = new Cug.GLBuffer.allocated (context, gl, 4096);
    var swapchain = new Cug.Swapchain (context, gl);
    swapchain.present (image.read ());
    var mapping = new Cug.Mapping ({ image, vertices }, READ_WRITE, stream);

    alive = { event, pool, pinned, texture, graph, swapchain, mapping, mapping.get_surface (image) };

    graph.launch (stream);
    buffer.fill (1, stream);
    event.record (stream);
    buffer.read_async.begin (0, -1, stream);
    stream.synchronize_async.begin ();
    Cug.Module.compile_async.begin (context, "__global__ void unfinished () {}");
}

void main () {
    try {
        start_everything ();
    } catch (Error e) {
        error ("%s", e.message);
    }
}
