// Not clEnqueueFillBuffer, which PoCL runs on one core.
kernel void fill(global uint* words, long count, uint value) {
    const long index = get_global_id(1) * get_global_size(0) + get_global_id(0);
    if (index < count) words[index] = value;
}
