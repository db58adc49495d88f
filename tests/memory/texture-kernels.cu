/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* `kind` is a CugArrayKind, or -1 for linear memory. */

extern "C" __global__ void
probe_floats (float4 *out, cudaTextureObject_t texture, int kind, float4 at)
{
  switch (kind)
    {
    case -1:
      *out = tex1Dfetch<float4> (texture, at.x);
      break;
    case 0:
      *out = tex1DLod<float4> (texture, at.x, at.w);
      break;
    case 1:
      *out = tex2DLod<float4> (texture, at.x, at.y, at.w);
      break;
    case 2:
      *out = tex3DLod<float4> (texture, at.x, at.y, at.z, at.w);
      break;
    case 3:
      *out = tex1DLayeredLod<float4> (texture, at.x, at.z, at.w);
      break;
    case 4:
      *out = tex2DLayeredLod<float4> (texture, at.x, at.y, at.z, at.w);
      break;
    case 5:
      *out = texCubemapLod<float4> (texture, at.x, at.y, at.z, at.w);
      break;
    }
}

extern "C" __global__ void
probe_integers (float4 *out, cudaTextureObject_t texture, int kind, float4 at)
{
  int4 texel = kind < 0 ? tex1Dfetch<int4> (texture, at.x) : tex2D<int4> (texture, at.x, at.y);

  *out = make_float4 (texel.x, texel.y, texel.z, texel.w);
}

/* Adds 1000 to each float of an array, with a block for each texel. */
extern "C" __global__ void
raise_texels (cudaSurfaceObject_t s, int kind)
{
  int x = blockIdx.x * sizeof (float), y = blockIdx.y, z = blockIdx.z;

  switch (kind)
    {
    case 0:
      surf1Dwrite (surf1Dread<float> (s, x) + 1000, s, x);
      break;
    case 1:
      surf2Dwrite (surf2Dread<float> (s, x, y) + 1000, s, x, y);
      break;
    case 2:
      surf3Dwrite (surf3Dread<float> (s, x, y, z) + 1000, s, x, y, z);
      break;
    case 3:
      surf1DLayeredwrite (surf1DLayeredread<float> (s, x, z) + 1000, s, x, z);
      break;
    case 4:
      surf2DLayeredwrite (surf2DLayeredread<float> (s, x, y, z) + 1000, s, x, y, z);
      break;
    case 5:
      surfCubemapwrite (surfCubemapread<float> (s, x, y, z) + 1000, s, x, y, z);
      break;
    case 6:
      surfCubemapLayeredwrite (surfCubemapLayeredread<float> (s, x, y, z) + 1000, s, x, y, z);
      break;
    }
}
