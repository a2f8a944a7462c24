// Names that hide others.
// test: diagnostics
// flags: -Wshadow
int global;
int function(void);
typedef int type;
void declared(int global);
void hides(int global, int parameter) { // warning: [-Wshadow]
    int function;
    {
        int parameter; // warning: [-Wshadow]
        static int global; // warning: [-Wshadow]
        typedef long type; // warning: [-Wshadow]
        enum { function }; // warning: [-Wshadow]
    }
    { int type; }
    { typedef int parameter; }
}
