// For programs built with a SAMPLE type, which is INTEGER or not.

// Integers are rounded to nearest and clamped.
INLINE SAMPLE to_sample(float value, float white) {
#if INTEGER
    // Written so that NaN becomes 0.
    const float positive = value > 0.0f ? value : 0.0f;
    return (SAMPLE)(int)((positive < white ? positive : white) + 0.5f);
#else
    return value;
#endif
}
