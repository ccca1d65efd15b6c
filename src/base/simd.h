/* Vector instructions chosen at run time.
 *
 * Mark a function PL_VECTORIZED and its loops `#pragma omp simd`: it is compiled once for each instruction set, and
 * exp, log, log1p, expm1 and erfc in those loops call glibc's vector versions. The last few elements of a loop may
 * round differently from the others, so never split an array by thread count. */
#ifndef PLATEAU_SIMD_H
#define PLATEAU_SIMD_H

#include <math.h>
#include <stddef.h>

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12 && !defined(PL_NO_CLONES)

/* Peeling unrolls a loop over a few vectors whole, which keeps its sums in registers. */
#define PL_VECTORIZED \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), optimize("peel-loops")))

/* For integer dot products, whose instructions GCC finds only in loops without the pragma. */
#define PL_AUTOVECTORIZED \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), optimize("vect-cost-model=dynamic")))

#pragma omp declare simd notinbranch
double exp(double);
#pragma omp declare simd notinbranch
double log(double);
#if __GLIBC_PREREQ(2, 35)
#pragma omp declare simd notinbranch
double log1p(double);
#pragma omp declare simd notinbranch
double expm1(double);
#pragma omp declare simd notinbranch
double erfc(double);
#endif

#else
#define PL_VECTORIZED
#define PL_AUTOVECTORIZED
#endif

/* For helpers of a vectorized function, which must be compiled for their caller's instruction set. */
#define PL_INLINE static inline __attribute__((always_inline))

/* Within the limit of zero, in a form that vector loops take. NaN passes. */
PL_INLINE double pl_clamp(double x, double limit) {
    return x < -limit ? -limit : x > limit ? limit : x;
}

/* The processor cannot foresee a jump to another column, nor shuffled rows within it. */
PL_INLINE void pl_prefetch(const void *start, size_t bytes) {
    for (size_t i = 0; i < bytes; i += 64)
        __builtin_prefetch((const char *)start + i);
}

#endif
