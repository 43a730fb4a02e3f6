// Writes a zero to every `stride`th word from `first` on, which makes the system find memory for those pages.
kernel void touch_pages(global uint* words, long first, int stride, int count) {
    const int page = get_global_id(0);
    if (page < count && get_global_id(1) == 0) words[first + (long)page * stride] = 0;
}
