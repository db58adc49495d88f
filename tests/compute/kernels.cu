/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each of these has a host twin in tests/fake-driver/fake-test-kernels.c. */

#define X ((int) (blockIdx.x * blockDim.x + threadIdx.x))
#define Y ((int) (blockIdx.y * blockDim.y + threadIdx.y))

__device__ int counter;
__constant__ int step;

extern "C" __global__ void
saxpy (float *y, const float *x, float a, int n)
{
  if (X < n)
    y[X] += a * x[X];
}

__global__ void
scale (float *x, float a, int n)
{
  if (X < n)
    x[X] *= a;
}

extern "C" __global__ void __launch_bounds__ (128) fill (int *x, int value, int n)
{
  if (X < n)
    x[X] = value;
}

extern "C" __global__ void
iota (float *x, int n)
{
  if (X < n)
    x[X] = X;
}

/* Takes a float of shared memory for each thread, whose number is a power of two. */
extern "C" __global__ void
sum (float *total, const float *x, int n)
{
  extern __shared__ float partial[];

  partial[threadIdx.x] = X < n ? x[X] : 0;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2)
    {
      __syncthreads ();
      if (threadIdx.x < half)
        partial[threadIdx.x] += partial[threadIdx.x + half];
    }
  if (threadIdx.x == 0)
    atomicAdd (total, partial[0]);
}

extern "C" __global__ void
gradient (cudaSurfaceObject_t surface, int width, int height, int frame)
{
  if (X < width && Y < height)
    surf2Dwrite (make_uchar4 (X + frame, Y, X ^ Y, 255), surface, X * 4, Y);
}

extern "C" __global__ void
sample (float *out, cudaTextureObject_t texture, int width, int height, float offset)
{
  if (X < width && Y < height)
    out[Y * width + X] = tex2D<float> (texture, X + offset, Y + offset);
}

/* Adds to the variable once for each launch. */
extern "C" __global__ void
advance ()
{
  if (X == 0 && Y == 0)
    counter += step;
}

/* Writes the grid and then the block. */
extern "C" __global__ void
geometry (uint3 *out)
{
  if (X == 0 && Y == 0 && blockIdx.z + threadIdx.z == 0)
    {
      out[0] = gridDim;
      out[1] = blockDim;
    }
}

extern "C" __global__ void
empty ()
{
}

extern "C" __global__ void
crash ()
{
  *(volatile int *) 8 = 0;
}
