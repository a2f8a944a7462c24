// The memory of `-fsanitize=address,memory`: a bit of shadow for each of the program's, and an origin for each 16 bytes.
//
// ASan leaves all from the end of its own shadow to the start of its heap unused:
//
//   0x10007fff8000  shadow of the heap, the libraries and the stacks
//   0x400000000000  shadow of the lowest 2 GB
//   0x410000000000  the records of origins
//   0x420000000000  origins
//   0x500000000000  ASan's heap, or else nothing
//
// Unset bits hold those of a pattern. If any no longer does, code that is not instrumented has written to their object.

#define FIRST_MAPPED 0x10007fff8000ul
#define RECORDS 0x410000000000ul
#define END_OF_MAPPED 0x500000000000ul

// No byte is zero, is ASCII or is there twice, and the word is no address.
#define PATTERN 0x8efab5e39dc1abf7ul

typedef unsigned origin;
// Set in an origin where unset bits do not hold the pattern, since the program has only declared them unset.
#define KEEPS_CONTENTS 0x80000000u

typedef word __attribute__((aligned(1), may_alias)) any_word;
typedef word __attribute__((vector_size(16), aligned(1), may_alias)) two_words;

enum { page_size = 4096, origin_granule = 16 };

#define INLINE static inline __attribute__((always_inline))
// Compiled code calls these wherever it likes, and has its registers kept.
#define ENTRY __attribute__((preserve_most)) void

INLINE byte *shadow_of(word address) { return (byte *)(address ^ 0x400000000000); }
INLINE any_word *shadow_word(word address) { return (any_word *)shadow_of(address); }
INLINE origin *origin_of(word address) { return (origin *)0x3e0000000000 + (word)shadow_of(address) / origin_granule; }
INLINE word pattern_at(word address) { return __builtin_rotateright64(PATTERN, address * 8); }
INLINE word least(word first, word second) { return first < second ? first : second; }

// Negative in a redzone.
INLINE signed char asan_shadow(word address) { return *(signed char *)((address >> 3) + 0x7fff8000); }

INLINE _Bool is_programs(word address) {
    return address - 0x500080000000 < 0x7ffffffff000 - 0x500080000000 || address - page_size < 0x7fff0000 - page_size;
}

// The offset of the first byte that has an unset bit, or else the size.
INLINE word first_unset(word address, word size) {
    const byte *shadow = shadow_of(address);
    word offset = 0;
    for (; offset + 32 <= size; offset += 32) {
        two_words any = *(two_words *)(shadow + offset) | *(two_words *)(shadow + offset + 16);
        if (any[0] | any[1]) break;
    }
    for (; offset < size; offset += 8) {
        word bits = *(any_word *)(shadow + offset);
        if (bits) return least(offset + __builtin_ctzl(bits) / 8, size);
    }
    return size;
}

// Each byte gets that of `bits` which its address picks.
INLINE void fill(word address, word size, word bits) {
    word end = address + size;
#define AT(place) __builtin_rotateright64(bits, (place) * 8)
    if (size >= 16) {
        two_words both = {AT(address), AT(address)};
        for (; address + 16 < end; address += 16) *(two_words *)address = both;
        *(two_words *)(end - 16) = (two_words){AT(end), AT(end)};
    } else if (size >= 8) {
        *(any_word *)address = AT(address), *(any_word *)(end - 8) = AT(end);
    } else {
        for (; address < end; address++) *(byte *)address = AT(address);
    }
#undef AT
}

static void release_pages(word start, word end) {
    enum { dont_need = 4 };
    system_call(call_madvise, start, end - start, dont_need, 0);
}

__attribute__((noinline)) static void define_many(word address, word size) {
    // ASan is about to report such a size.
    if (!is_programs(address) || size >> 44 || !is_programs(address + size - 1)) return;
    word start = (word)shadow_of(address), first = (start + page_size) & -page_size, last = (start + size) & -page_size;
    fill(start, first - start, 0), release_pages(first, last), fill(last, start + size - last, 0);
}

// A shadow that is only ever read takes no memory.
INLINE void define(word address, word size) {
    if (size >= 1 << 20) return define_many(address, size);
    word first = size > 256 ? first_unset(address, size) : 0;
    fill((word)shadow_of(address) + first, size - first, 0);
}

INLINE void set_origins(word address, word size, origin source) {
    for (origin *place = origin_of(address), *last = origin_of(address + size - 1); place <= last; place++) *place = source;
}

INLINE void make_unset(word address, word size, origin source) {
    if (!size) return;
    fill(address, size, PATTERN), fill((word)shadow_of(address), size, -1), set_origins(address, size, source);
}

// Defines an object from this address to one of its ends, or to a long stretch that is set.
static void define_towards(word address, long step) {
    enum { longest_stretch = 256 / 8 };
    for (word granule = address & -8, stretch = 0; stretch < longest_stretch && asan_shadow(granule) >= 0; granule += step) {
        stretch = *shadow_word(granule) ? 0 : stretch + 1;
        if (!stretch) *shadow_word(granule) = 0;
    }
}

__attribute__((noinline)) static void define_object_at(word address) { define_towards(address, -8), define_towards(address, 8); }

// Defines what other code has written to, and says whether it found any such thing. A few bytes of real data may equal the
// pattern, so the neighbours count too. The fewer the bytes, the more of those do.
INLINE _Bool define_overwritten(word address, word size) {
    word margin = size < 4 ? 24 : 8, last = address + size - 1;
    word start = (address - least(margin, address % page_size)) & -8, end = least(last + margin, last | (page_size - 1));
    _Bool has_found = 0;
    for (word place = start; place <= end; place += 8) {
        word bits = *shadow_word(place);
        if (bits && bits & (*(any_word *)place ^ PATTERN) && !(*origin_of(place) & KEEPS_CONTENTS)) define_object_at(place), has_found = 1;
    }
    return has_found;
}

// Says whether any of the bytes, of which some seem unset, really is.
INLINE _Bool verify(word address, word size) { return !define_overwritten(address, size) || first_unset(address, size) < size; }

// Puts the pattern in the unset bits of what has just been written, and notes their origin.
INLINE void settle(word address, word size, origin source) {
    word end = address + size;
    for (; address + 8 <= end; address += 8) {
        word bits = *shadow_word(address);
        if (!bits) continue;
        *(any_word *)address ^= (*(any_word *)address ^ pattern_at(address)) & bits;
        *origin_of(address + __builtin_ctzl(bits) / 8) = *origin_of(address + 7 - __builtin_clzl(bits) / 8) = source;
    }
    for (; address < end; address++) {
        byte bits = *shadow_of(address);
        if (bits) *(byte *)address ^= (*(byte *)address ^ pattern_at(address)) & bits, *origin_of(address) = source;
    }
}

// Gives the bytes at `to`, which are a copy already, the shadows and origins of those at `from`.
INLINE void copy_shadows(word to, word from, word size) {
    // Where the two overlap, each word is read before it is written over.
    _Bool goes_down = to - from < size;
    for (word done = 0, step; done < size; done += step) {
        step = size - done >= 8 ? 8 : 1;
        word offset = goes_down ? size - done - step : done;
        word bits = step == 8 ? *shadow_word(from + offset) : *shadow_of(from + offset);
        if (step == 8) *shadow_word(to + offset) = bits;
        else *shadow_of(to + offset) = bits;
        if (!bits) continue;
        origin source = *origin_of(from + offset + __builtin_ctzl(bits) / 8);
        if (source & KEEPS_CONTENTS) set_origins(to + offset, step, source);
        else settle(to + offset, step, source);
    }
}

// After a move within one object, only the copy shows what the source held.
static _Bool was_overwritten_before_move(word to, word from, word size) {
    for (word offset = 0; offset < size; offset++) {
        byte bits = *shadow_of(from + offset);
        if (bits && bits & (((byte *)to)[offset] ^ pattern_at(from + offset))) return !(*origin_of(from + offset) & KEEPS_CONTENTS);
    }
    return 0;
}

ENTRY __sancc_unset_copied(word to, word from, word size) {
    if (first_unset(from, size) == size) return define(to, size);
    if (to - from < size || from - to < size) {
        if (was_overwritten_before_move(to, from, size)) return define_object_at(from), define(from, size), define(to, size);
    } else {
        // Or else it could be taken for an overwritten neighbour.
        define(to, size);
        if (!verify(from, size)) return;
    }
    copy_shadows(to, from, size);
}

ENTRY __sancc_unset_define(word address, word size) { define(address, size); }

// Whether the page is surely mapped. ASan poisons no other.
static _Bool is_near_redzone(word address) {
    const any_word *shadow = (any_word *)(((address & -page_size) >> 3) + 0x7fff8000);
    for (word index = 0; index < page_size / 64; index++)
        if (shadow[(address / 64 + index) % (page_size / 64)]) return 1;
    return 0;
}

// Defines what code that is not instrumented could soon write to, given this pointer: its object, and the buffers that
// the object points to. One level more is for a `msghdr`, and is kept to a few words.
static void hand(word address, word words) {
    define_towards(address, 8);
    if (address % 8 || !is_near_redzone(address)) return;
    word end = least(address + 8 * words, (address | (page_size - 1)) + 1);
    for (word place = address; place < end && !asan_shadow(place); place += 8) {
        word target = *(any_word *)place;
        if (!is_programs(target)) continue;
        if (*shadow_word(target)) define_towards(target, 8);
        else if (words > 8 && place == address + 16) hand(target, 8);
    }
}

ENTRY __sancc_unset_hand(word address) {
    if (is_programs(address)) hand(address, 32);
}
