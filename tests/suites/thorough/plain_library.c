// A library that is built without a sanitizer.
struct stream { long total; unsigned char *next; };
struct flags { unsigned char first : 1, second : 1; int number; };
extern unsigned char *remembered;

void fill(unsigned char *to, long size, int first, int step);
void fill_at(long address, long size, int first, int step);
void advance(struct stream *stream, int byte);
void remember(unsigned char *to);
void fill_remembered(long size, int first, int step);
void call_back(void with_bytes(const unsigned char *, long, int, int), void with_flags(struct flags, const struct flags *), int first);
struct flags after_calling(struct flags callback(void));

#ifndef DECLARATIONS_ONLY
unsigned char *remembered;

void fill(unsigned char *to, long size, int first, int step) {
    for (long index = 0; index < size; index++) to[index] = first + index * step;
}

void fill_at(long address, long size, int first, int step) { fill((unsigned char *)address, size, first, step); }
void advance(struct stream *stream, int byte) { *stream->next++ = byte; }
void remember(unsigned char *to) { remembered = to; }
void fill_remembered(long size, int first, int step) { fill(remembered, size, first, step); }

// It writes only single bytes of its frame, so that little tells them from what an earlier frame left.
void call_back(void with_bytes(const unsigned char *, long, int, int), void with_flags(struct flags, const struct flags *), int first) {
    unsigned char own[1500];
    for (int index = first % 61; index < 1500; index += 61) own[index] = first, with_bytes(own + index, 1, first, 0);
    struct flags flags = {first & 1, 0, 0};
    with_flags(flags, &flags);
}

struct flags after_calling(struct flags callback(void)) {
    callback();
    return (struct flags){1, 0, 0};
}
#endif
