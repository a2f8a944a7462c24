// A packed struct goes in memory if it misaligns a bit-field that gcc takes for a whole integer.
// test: output
// flags: -S -emit-llvm
#define TAKES(name, lead, inner) \
    struct __attribute__((packed)) name { char before[lead]; inner member; }; \
    void name(struct name value) {}

// CHECK: @odd_union(ptr byval
TAKES(odd_union, 1, union { unsigned bits : 12; })
// CHECK: @even_union(i64
TAKES(even_union, 2, union { unsigned bits : 12; })
// CHECK: @odd_part(i64
TAKES(odd_part, 1, struct { unsigned bits : 12; })
// CHECK: @odd_whole(ptr byval
TAKES(odd_whole, 1, struct { unsigned bits : 16; })
