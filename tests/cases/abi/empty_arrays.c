// An empty array inside an eightbyte counts as its element does, as with gcc. A flexible one does not count.
// test: run
struct __attribute__((packed)) misaligned { unsigned char kind; unsigned payload[0]; };
struct __attribute__((packed)) flexible { unsigned char kind; unsigned payload[]; };
struct integer { float value; int payload[0]; };
struct at_boundary { double value; int payload[0]; };
// Only an array's first element has to be aligned.
struct pairs { struct __attribute__((packed)) { short key; char value; } each[2]; };
// In a union, so does an empty bit-field.
union padded { double value; int : 0; };

// Each gives its first integer register.
int of_misaligned(struct misaligned, int), of_flexible(struct flexible, int), of_integer(struct integer, int);
int of_at_boundary(struct at_boundary, int), of_pairs(struct pairs, int), of_padded(union padded, int);
__asm__(".text\nof_misaligned: of_flexible: of_integer: of_at_boundary: of_pairs: of_padded: movl %edi, %eax; ret");

int main(void) {
    if (of_misaligned((struct misaligned){1}, 42) != 42) return 1;
    if ((char)of_flexible((struct flexible){1}, 42) != 1) return 2;
    if (of_integer((struct integer){1}, 42) != 0x3f800000) return 3;
    if (of_at_boundary((struct at_boundary){1}, 42) != 42) return 4;
    if (of_padded((union padded){1}, 42) != 0) return 5;
    return (short)of_pairs((struct pairs){{{7}}}, 42) != 7;
}
