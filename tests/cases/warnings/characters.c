// Comments, trigraphs, splices and odd characters.
// test: diagnostics
// flags: -Wall
/* one /* two */ // warning: [-Wcomment]
/* a path that ends in a star: a/*/
// continued by a comment \
  // so nothing is lost
const char *asked = "what??!"; // warning: [-Wtrigraphs]
/* what??! */ // what??!
const char *twice = "what?? ";
#if 0
what??! /* one /* two */ don't
#endif
#define QUOTE it's // warning: [-Winvalid-pp-token]
#define NOTHING '' // warning: [-Winvalid-pp-token]
#define SHORT \u12 // warning: [-Wunicode]
#pragma mark it's a heading
int semi;; // warning: [-Wunicode-homoglyph]
int café, x², price$;
