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
// `length`; its tables then start at factor number `chirp`. `block` elements fit the nearest cache. Bins
// length / `run` apart end up side by side.
#define FFT_LINE_FIELDS(FIELD) \
    FIELD(FftLine, int, length) FIELD(FftLine, int, work_length) FIELD(FftLine, int, block) \
    FIELD(FftLine, int, pass_count) FIELD(FftLine, int, chirp) FIELD(FftLine, int, run)

// Of the finite values in one row of a plane.
#define ROW_STATISTICS_FIELDS(FIELD) \
    FIELD(RowStatistics, float, minimum) FIELD(RowStatistics, float, maximum) FIELD(RowStatistics, float, sum) \
    FIELD(RowStatistics, int, non_finite)

// One straight piece of a brush stroke.
#define STROKE_SEGMENT_FIELDS(FIELD) \
    FIELD(StrokeSegment, float, x0) FIELD(StrokeSegment, float, y0) FIELD(StrokeSegment, float, x1) \
    FIELD(StrokeSegment, float, y1) FIELD(StrokeSegment, float, radius) FIELD(StrokeSegment, int, erases)

// Pixels at offsets from an output pixel, in the first or second `source`. They are XORed with `flip`, and those beyond
// the edge then read as `outside`; both are all zeros or all ones.
#define SHAPE_BOX_FIELDS(FIELD) \
    FIELD(ShapeBox, int, left) FIELD(ShapeBox, int, top) FIELD(ShapeBox, int, width) FIELD(ShapeBox, int, height) \
    FIELD(ShapeBox, int, source) FIELD(ShapeBox, unsigned, flip) FIELD(ShapeBox, unsigned, outside)

// Sums and maxima over a connected component, all of which start at zero: so its left and top are complemented.
// `right` and `bottom` are exclusive. `twice_x` adds up 2x + 1, and `y` adds up y, in two words each.
#define COMPONENT_TOTALS_FIELDS(FIELD) \
    FIELD(ComponentTotals, unsigned, area) \
    FIELD(ComponentTotals, unsigned, not_left) FIELD(ComponentTotals, unsigned, not_top) \
    FIELD(ComponentTotals, unsigned, right) FIELD(ComponentTotals, unsigned, bottom) \
    FIELD(ComponentTotals, unsigned, twice_x_low) FIELD(ComponentTotals, unsigned, twice_x_high) \
    FIELD(ComponentTotals, unsigned, y_low) FIELD(ComponentTotals, unsigned, y_high)

// Where two basins of a watershed meet, and the squared distance to the background there.
#define SADDLE_FIELDS(FIELD) FIELD(Saddle, int, first) FIELD(Saddle, int, second) FIELD(Saddle, unsigned, square)

#define SHARED_STRUCTS(STRUCT) \
    STRUCT(ComponentTotals, COMPONENT_TOTALS_FIELDS) \
    STRUCT(Saddle, SADDLE_FIELDS) \
    STRUCT(ShapeBox, SHAPE_BOX_FIELDS) \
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
