// Each tagged pointer agrees with the tags of its object's memory, to the byte. A model stands in for the runtime,
// which needs a processor that ignores tags; nothing here accesses memory through a tagged pointer.
// test: run
// flags: -fsanitize=hwaddress -fno-sanitize-link-runtime
#include <elf.h>
#include <stddef.h>

#define MODEL __attribute__((no_sanitize("hwaddress"), noinline))
#define REQUIRE(condition) if (!(condition)) return __LINE__

typedef unsigned long Address;
__attribute__((no_sanitize("hwaddress"))) static struct { Address granule; unsigned char tag; } shadow[64];

MODEL static unsigned char *tag_of(Address address) {
    int i = 0;
    while (shadow[i].granule && shadow[i].granule != address / 16) i++;
    shadow[i].granule = address / 16;
    return &shadow[i].tag;
}

MODEL void __hwasan_tag_memory(Address start, unsigned char tag, size_t size) {
    for (size_t done = 0; done < size; done += 16) *tag_of(start + done) = tag;
}

struct note { Elf64_Nhdr header; char owner[8]; int start, stop; };
struct descriptor { int distance; unsigned size : 24, tag : 8; };

MODEL void __hwasan_init(void) {
    extern const Elf64_Ehdr __ehdr_start;
    const char *base = (const char *)&__ehdr_start;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(base + __ehdr_start.e_phoff);
    for (int i = 0; i < __ehdr_start.e_phnum; i++) {
        const char *at = base + segments[i].p_vaddr, *end = at + segments[i].p_memsz;
        for (; segments[i].p_type == PT_NOTE && at + sizeof(struct note) <= end; at += 4) {
            const struct note *note = (const struct note *)at;
            if (note->header.n_type != 3 || __builtin_memcmp(note->owner, (char[]){'L', 'L', 'V', 'M'}, 4)) continue;
            for (const struct descriptor *each = (const void *)(at + note->start); (const char *)each < at + note->stop; each++) {
                Address start = (Address)each + each->distance;
                __hwasan_tag_memory(start, each->tag, each->size / 16 * 16);
                if (each->size % 16) *tag_of(start + each->size / 16 * 16) = each->size % 16;
            }
        }
    }
}

// How many bytes from the pointer on pass the runtime's check.
MODEL static int accessible(Address pointer) {
    unsigned char own = pointer >> 57;
    Address start = pointer & ((1ul << 57) - 1), address = start;
    for (; own; address++) {
        unsigned char tag = *tag_of(address);
        if (tag != own && !(tag < 16 && address % 16 < tag && *(unsigned char *)(address | 15) == own)) break;
    }
    return address - start;
}

char first[20] = {1}, second[16];
static const char third[3] = "ab";

__attribute__((noinline)) static Address escaped(void) {
    char gone[32];
    Address address = (Address)gone;
    return accessible(address) == 32 ? address : 0;
}

int main(int argc, char **argv) {
    REQUIRE(accessible((Address)first) == 20);
    REQUIRE(accessible((Address)second) == 16);
    REQUIRE(accessible((Address)(argc ? third : second)) == 3);

    char small[5], large[48];
    REQUIRE(accessible((Address)small) == 5);
    REQUIRE(accessible((Address)large) == 48);

    Address kept;
    {
        char inner[16];
        kept = (Address)inner;
        REQUIRE(accessible(kept) == 16);
    }
    REQUIRE(accessible(kept) == 0);

    kept = escaped();
    REQUIRE(kept != 0 && accessible(kept) == 0);
}
