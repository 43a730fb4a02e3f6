// Comes before CUDA that engine/usercode/cuda has translated. Where a kernel uses NAME, and cuda_NAME is defined here,
// the translation uses that. C++ converts a function's arguments, where OpenCL's overloads would be ambiguous.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

#define cuda___syncthreads() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define cuda___threadfence() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define cuda___threadfence_block() cuda___threadfence()
#define cuda_assert(holds) ((void)0)

#define cuda_CUDART_PI_F M_PI_F
#define cuda_CUDART_INF_F INFINITY
#define cuda_CUDART_NAN_F NAN
#define cuda_UINT8_MAX UCHAR_MAX
#define cuda_UINT16_MAX USHRT_MAX
#define cuda_UINT32_MAX UINT_MAX

// Both arguments in the type that their sum has.
#define CUDA_COMMON(f, a, b) f((__typeof__((a) + (b)))(a), (__typeof__((a) + (b)))(b))

// As a real number. C++ makes a double of an integer, whose class of type is 1, and (int)pow(2, n) relies on that.
#ifdef cl_khr_fp64
#define CUDA_REAL(a) ((a) * __builtin_choose_expr(__builtin_classify_type(a) == 1, 1.0, 1.0f))
#else
#define CUDA_REAL(a) ((a)*1.0f)
#endif
#define cuda_min(a, b) CUDA_COMMON(min, a, b)
#define cuda_max(a, b) CUDA_COMMON(max, a, b)
#define cuda_umin(a, b) min((uint)(a), (uint)(b))
#define cuda_umax(a, b) max((uint)(a), (uint)(b))
#define cuda_clamp(a, low, high) cuda_min(cuda_max(a, low), high)
#define cuda_lerp(a, b, t) ((a) + (t) * ((b) - (a)))

#define cuda_nearbyintf(a) rint(CUDA_REAL(a))
#define cuda_lrintf(a) ((long)rint((float)(a)))
#define cuda_lroundf(a) ((long)round((float)(a)))
#define cuda_lround(a) ((long)round(CUDA_REAL(a)))
#define cuda_fmaf(a, b, c) fma((float)(a), (float)(b), (float)(c))
#define cuda_ldexpf(a, n) ldexp((float)(a), (int)(n))
#define cuda_modff(a, whole) modf((float)(a), whole)
#define cuda_sincosf(a, s, c) (*(s) = sin((float)(a)), *(c) = cos((float)(a)))
#define cuda_sincos(a, s, c) (*(s) = sin(CUDA_REAL(a)), *(c) = cos(CUDA_REAL(a)))
#define cuda___sincosf(a, s, c) cuda_sincosf(a, s, c)
#define cuda_sincospif(a, s, c) (*(s) = sinpi((float)(a)), *(c) = cospi((float)(a)))
#define cuda_norm3df(a, b, c) length((float3)((float)(a), (float)(b), (float)(c)))
#define cuda_normcdff(a) (0.5f * erfc((float)(a) * -M_SQRT1_2_F))
#define cuda___saturatef(a) clamp((float)(a), 0.0f, 1.0f)
#define cuda_saturate(a) cuda___saturatef(a)
#define cuda_fdividef(a, b) ((float)(a) / (float)(b))
#define cuda___fdividef(a, b) cuda_fdividef(a, b)
#define cuda___fdiv_rn(a, b) cuda_fdividef(a, b)
#define cuda___fadd_rn(a, b) ((float)(a) + (float)(b))
#define cuda___fsub_rn(a, b) ((float)(a) - (float)(b))
#define cuda___fmul_rn(a, b) ((float)(a) * (float)(b))
#define cuda___fmaf_rn(a, b, c) cuda_fmaf(a, b, c)
#define cuda___frcp_rn(a) (1 / (float)(a))
#define cuda___fsqrt_rn(a) sqrt((float)(a))
#define cuda___float2int_rn(a) convert_int_sat_rte((float)(a))
#define cuda___float2int_rz(a) convert_int_sat_rtz((float)(a))
#define cuda___float2int_rd(a) convert_int_sat_rtn((float)(a))
#define cuda___float2int_ru(a) convert_int_sat_rtp((float)(a))
#define cuda___float2uint_rn(a) convert_uint_sat_rte((float)(a))
#define cuda___float2uint_rz(a) convert_uint_sat_rtz((float)(a))
#define cuda___int2float_rn(a) ((float)(int)(a))
#define cuda___uint2float_rn(a) ((float)(uint)(a))
#define cuda___float_as_int(a) as_int((float)(a))
#define cuda___float_as_uint(a) as_uint((float)(a))
#define cuda___int_as_float(a) as_float((int)(a))
#define cuda___uint_as_float(a) as_float((uint)(a))

#define cuda___mul24(a, b) mul24((int)(a), (int)(b))
#define cuda___umul24(a, b) mul24((uint)(a), (uint)(b))
#define cuda___mulhi(a, b) mul_hi((int)(a), (int)(b))
#define cuda___umulhi(a, b) mul_hi((uint)(a), (uint)(b))
#define cuda___sad(a, b, c) (abs_diff((int)(a), (int)(b)) + (c))
#define cuda___usad(a, b, c) (abs_diff((uint)(a), (uint)(b)) + (c))
#define cuda___popc(a) ((int)popcount((uint)(a)))
#define cuda___popcll(a) ((int)popcount((ulong)(a)))
#define cuda___clz(a) ((int)clz((uint)(a)))

#define CUDA_FUNCTION static inline __attribute__((overloadable, unused))

CUDA_FUNCTION int cuda___ffs(uint a) { return 32 - (int)clz(a & -a); }
CUDA_FUNCTION uint cuda___brev(uint a) {
    uint turned = 0;
    for (int bit = 0; bit < 32; ++bit) turned |= (a >> bit & 1) << (31 - bit);
    return turned;
}

// CUDA gives a whole power of a whole number exactly, and (int)powf(10, 2) relies on that. OpenCL may fall just short.
#define CUDA_POWER_OF(type)                                                  \
    CUDA_FUNCTION type CUDA_POWER(type a, type b) {                          \
        const type power = pow(a, b);                                        \
        return a == rint(a) && b == rint(b) && b >= 0 ? rint(power) : power; \
    }
CUDA_POWER_OF(float)
#ifdef cl_khr_fp64
CUDA_POWER_OF(double)
#endif
#define cuda_pow(a, b) CUDA_COMMON(CUDA_POWER, CUDA_REAL(a), b)
#define cuda_powf(a, b) CUDA_POWER((float)(a), (float)(b))
#define cuda___powf(a, b) pow((float)(a), (float)(b))

// OpenCL's takes no float, and gives an unsigned result.
CUDA_FUNCTION int cuda_abs(int a) { return a < 0 ? -a : a; }
CUDA_FUNCTION int cuda_abs(uint a) { return cuda_abs((int)a); }
CUDA_FUNCTION long cuda_abs(long a) { return a < 0 ? -a : a; }
CUDA_FUNCTION float cuda_abs(float a) { return fabs(a); }
#ifdef cl_khr_fp64
CUDA_FUNCTION double cuda_abs(double a) { return fabs(a); }
#endif

#define cuda_make_cuComplex(re, im) ((float2)((float)(re), (float)(im)))
#define cuda_make_cuFloatComplex(re, im) cuda_make_cuComplex(re, im)
#define cuda_cuCrealf(z) ((z).x)
#define cuda_cuCimagf(z) ((z).y)
#define cuda_cuCabsf(z) length(z)
#define cuda_cuConjf(z) ((z) * (float2)(1, -1))
#define cuda_cuCaddf(a, b) ((a) + (b))
#define cuda_cuCsubf(a, b) ((a) - (b))
CUDA_FUNCTION float2 cuda_cuCmulf(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
CUDA_FUNCTION float2 cuda_cuCdivf(float2 a, float2 b) { return cuda_cuCmulf(a, cuda_cuConjf(b)) / dot(b, b); }

#define cuda_atomicSub(p, a) atomic_sub(p, (__typeof__(+*(p)))(a))
#define cuda_atomicMin(p, a) atomic_min(p, (__typeof__(+*(p)))(a))
#define cuda_atomicMax(p, a) atomic_max(p, (__typeof__(+*(p)))(a))
#define cuda_atomicAnd(p, a) atomic_and(p, (__typeof__(+*(p)))(a))
#define cuda_atomicOr(p, a) atomic_or(p, (__typeof__(+*(p)))(a))
#define cuda_atomicXor(p, a) atomic_xor(p, (__typeof__(+*(p)))(a))
#define cuda_atomicExch(p, a) atomic_xchg(p, (__typeof__(+*(p)))(a))
#define cuda_atomicCAS(p, former, a) atomic_cmpxchg(p, (__typeof__(+*(p)))(former), (__typeof__(+*(p)))(a))

// What OpenCL 1.2 has no atomic for: `next` of the former value `old` is swapped in until nobody else came between.
// The first try guesses 0, since a plain read would be a race.
#define CUDA_SWAPPING(name, space, type, word, swap, next)                                     \
    CUDA_FUNCTION type name(volatile space type* p, type a) {                                  \
        for (type old = 0;;) {                                                                 \
            const word found = swap((volatile space word*)p, as_##word(old), as_##word(next)); \
            if (found == as_##word(old)) return old;                                           \
            old = as_##type(found);                                                            \
        }                                                                                      \
    }
#define CUDA_ATOMICS(space)                                                                        \
    CUDA_FUNCTION int cuda_atomicAdd(volatile space int* p, int a) { return atomic_add(p, a); }    \
    CUDA_FUNCTION uint cuda_atomicAdd(volatile space uint* p, uint a) { return atomic_add(p, a); } \
    CUDA_SWAPPING(cuda_atomicAdd, space, float, uint, atomic_cmpxchg, old + a)                     \
    CUDA_SWAPPING(cuda_atomicInc, space, uint, uint, atomic_cmpxchg, old >= a ? 0 : old + 1)
CUDA_ATOMICS(global)
CUDA_ATOMICS(local)
#ifdef cl_khr_int64_base_atomics
CUDA_FUNCTION ulong cuda_atomicAdd(volatile global ulong* p, ulong a) { return atom_add(p, a); }
CUDA_FUNCTION ulong cuda_atomicAdd(volatile local ulong* p, ulong a) { return atom_add(p, a); }
#ifdef cl_khr_fp64
CUDA_SWAPPING(cuda_atomicAdd, global, double, ulong, atom_cmpxchg, old + a)
CUDA_SWAPPING(cuda_atomicAdd, local, double, ulong, atom_cmpxchg, old + a)
#endif
#endif
