// The ways to combine two bitmaps, for both the host and the kernels. Each makes 0 of two zeros, so padding stays zero.

#ifndef WAVELENS_COMBINATION_H
#define WAVELENS_COMBINATION_H

#ifdef __cplusplus
namespace wavelens {
#endif

enum Combination {
    CombineOr,
    CombineAnd,
    CombineXor,
    CombineAndNot,
    CombineMin,
    CombineMax,
    CombineAdd,
    CombineSubtract
};

#ifdef __cplusplus
}  // namespace wavelens
#endif

#endif
