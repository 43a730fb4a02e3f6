// Every struct that both the host and the kernels read, compiled as C++ and as OpenCL C. Each is declared by a list of
// its fields, from which the self-test checks that both sides lay it out alike.

#ifndef WAVELENS_SHARED_STRUCTS_H
#define WAVELENS_SHARED_STRUCTS_H

// clang-format off

// The fused transform handles larger prime factors by Bluestein's method.
#define FFT_LARGEST_RADIX 61

// One pass of butterflies in the fused transform. `span` is the distance between a butterfly's legs, and `roots` is
// where its factors start in the plan's table.
#define FFT_PASS_FIELDS(FIELD) \
    FIELD(FftPass, int, radix) FIELD(FftPass, int, span) FIELD(FftPass, int, roots)

// A one-dimensional fused transform. The passes run at `work_length`, which only Bluestein's method makes longer than
// `length`; its tables then start at factor number `chirp`. `block` elements fit the nearest cache.
#define FFT_LINE_FIELDS(FIELD) \
    FIELD(FftLine, int, length) FIELD(FftLine, int, work_length) FIELD(FftLine, int, block) \
    FIELD(FftLine, int, pass_count) FIELD(FftLine, int, chirp)

// Of the finite values in one row of a plane.
#define ROW_STATISTICS_FIELDS(FIELD) \
    FIELD(RowStatistics, float, minimum) FIELD(RowStatistics, float, maximum) FIELD(RowStatistics, float, sum) \
    FIELD(RowStatistics, int, non_finite)

// One straight piece of a brush stroke.
#define STROKE_SEGMENT_FIELDS(FIELD) \
    FIELD(StrokeSegment, float, x0) FIELD(StrokeSegment, float, y0) FIELD(StrokeSegment, float, x1) \
    FIELD(StrokeSegment, float, y1) FIELD(StrokeSegment, float, radius) FIELD(StrokeSegment, int, erases)

#define SHARED_STRUCTS(STRUCT) \
    STRUCT(FftPass, FFT_PASS_FIELDS) \
    STRUCT(FftLine, FFT_LINE_FIELDS) \
    STRUCT(RowStatistics, ROW_STATISTICS_FIELDS) \
    STRUCT(StrokeSegment, STROKE_SEGMENT_FIELDS)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names being declared.
#define DECLARE_SHARED_FIELD(Struct, type, field) type field;
#define DECLARE_SHARED_STRUCT(Struct, FIELDS) typedef struct Struct { FIELDS(DECLARE_SHARED_FIELD) } Struct;
// NOLINTEND(bugprone-macro-parentheses)

#ifdef __cplusplus
namespace wavelens { SHARED_STRUCTS(DECLARE_SHARED_STRUCT) }
#else
SHARED_STRUCTS(DECLARE_SHARED_STRUCT)
#endif

// clang-format on

#endif
