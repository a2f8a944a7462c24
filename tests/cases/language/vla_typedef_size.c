// A variable-length typedef fixes its size once, where it is declared.
// test: run
int main(void) {
    volatile int start = 5;
    int width = start;
    typedef short line[width++];
    if (width != 6) return 1;
    width = 100;
    line page[3];
    line *cursor = page;
    if (sizeof(line) != 10 || sizeof page != 30 || width != 100) return 2;
    if ((char *)(cursor + 2) - (char *)page != 20) return 3;
    if (_Alignof(line) != _Alignof(short)) return 4;
    page[2][4] = 77;
    return cursor[2][4] == 77 ? 0 : 5;
}
