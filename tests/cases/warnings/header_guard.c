// A guard whose name is misspelt guards nothing.
// test: diagnostics
#ifndef SHAPES_INCLUDED // warning: [-Wheader-guard]
#define SHAPE_INCLUDED
int declared;
#endif
