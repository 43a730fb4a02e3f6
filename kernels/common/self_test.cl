#include "common/shared_structs.h"

#define WRITE_OFFSET(Struct, type, field) *answers++ = (char*)&sample.field - (char*)&sample;
#define WRITE_LAYOUT(Struct, FIELDS) \
    {                                \
        Struct sample;               \
        *answers++ = sizeof(Struct); \
        FIELDS(WRITE_OFFSET)         \
    }

// Writes the bytes 1, 2, 3, 4, and then each shared struct's size and the offsets of its fields.
kernel void describe_layout(global uint* answers) {
    *answers++ = as_uint((uchar4)(1, 2, 3, 4));
    SHARED_STRUCTS(WRITE_LAYOUT)
}
