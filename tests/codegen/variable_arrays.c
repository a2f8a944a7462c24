// Variable-length arrays and a variadic function, for a debugger to look at.
__attribute__((noinline)) int look(void *object, ...) {
    __asm__ volatile("" : : "r"(object) : "memory");
    return 0;
}

__attribute__((noinline)) int corner(int rows, int columns, int (*grid)[columns]) {
    typedef short row[rows];
    row pair[2];
    for (int index = 0; index < 2 * rows; index++) pair[index / rows][index % rows] = index;
    return look(pair) + grid[rows - 1][columns - 1];
}

int main(int count, char **words) {
    int grid[count + 1][count + 2];
    for (int index = 0; index < 6; index++) grid[index / 3][index % 3] = index;
    return corner(count + 1, count + 2, grid) - 5;
}
