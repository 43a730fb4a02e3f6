// Comes before a user's expression. The host defines VALUES(EACH) and FURTHER_INPUTS(EACH), which list names.

#define VALUE_PARAMETER(name) , float name

// OpenCL's own are ambiguous for max(a, 0), and abs takes no float.
#undef min
#undef max
#undef clamp
#undef abs
#define min(p, q) fmin((float)(p), (float)(q))
#define max(p, q) fmax((float)(p), (float)(q))
#define clamp(p, low, high) min(max(p, low), high)
#define abs(p) fabs((float)(p))

#define pi M_PI_F
