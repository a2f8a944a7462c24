// A -Wno- flag holds wherever -pedantic stands, and clang's finer names turn off just their part.
// test: diagnostics
// flags: -Wno-pointer-sign -Wpedantic -Wno-gnu -pedantic -ffreestanding
// flags: -Wno-void-pointer-to-enum-cast -Wno-int-to-void-pointer-cast
int printf(const char *, ...);
enum color { RED };
int none[0];

char *casts(void *any, unsigned char *bytes, int number) {
    number += (enum color)any;
    number += (enum color)bytes; // warning: [-Wpointer-to-enum-cast]
    number += (int)any; // warning: [-Wvoid-pointer-to-int-cast]
    any = (void *)number;
    any = (char *)number; // warning: [-Wint-to-pointer-cast]
    printf("%r is this program's own", any);
    return bytes;
}
