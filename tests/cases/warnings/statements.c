// Layout that misleads, loops that do not move on, and cases that are missing or foreign.
// test: diagnostics
// flags: -Wall -Wextra -Wswitch-enum -Wcovered-switch-default
#define NOTHING(x)
enum color { RED, GREEN, BLUE };
enum shape { ROUND = 1 };
int sink;
void act(void);

void layout(int a, int b) {
    if (a); // warning: [-Wempty-body]
    if (a) NOTHING(b);
    if (a)
        ;
    while (a--); // warning: [-Wempty-body]
        act();
    while (a--);
    act();
    for (; b; b--); { // warning: [-Wempty-body]
        act();
    }
    if (a)
        act();
        act(); // warning: [-Wmisleading-indentation]
    if (a)
        act();
    act();
    while (a--)
        act(); act(); // warning: [-Wmisleading-indentation]
    if (a)
        act();
#if 1
        act();
#endif
    if (a)
        if (b) act();
        else sink++; // warning: [-Wdangling-else]
}

void loops(int count) {
    for (int i = 0; i < count; sink++) act(); // warning: [-Wfor-loop-analysis]
    for (int i = 0; i < count; sink++) if (sink) break;
    for (int i = 0; i < sink;) act();
    for (int i = 0; i < count; i++) {
        act();
        i++; // warning: [-Wfor-loop-analysis]
    }
    for (int i = 0; i < count; i++) {
        if (sink) continue;
        i++;
    }
}

void switches(enum color color, unsigned char byte) {
    switch (color) { case RED: break; } // warning: [-Wswitch]
    switch (color) { case RED: default: break; } // warning: [-Wswitch-enum]
    switch (color) { case RED ... BLUE: break;
    default: break; } // warning: [-Wcovered-switch-default]
    switch (color) { case RED ... BLUE:
    case 7: break; } // warning: [-Wswitch]
    switch (color) { case RED: case BLUE:
    case (enum shape)ROUND: break; } // warning: [-Wenum-compare-switch]
    switch (byte) { case 255:
    case 256: break; } // warning: [-Wswitch]
    switch (byte > 1) { default: break; } // warning: [-Wswitch-bool]
    switch (byte) { case 3 ... 2: break; } // warning: is empty
    switch (3) { case 1: break; } // warning: no case matches
}
