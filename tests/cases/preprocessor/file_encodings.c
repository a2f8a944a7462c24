// A byte order mark, CRLF and CR, blanks after a backslash and UTF-8 names change nothing.
// test: run
#define SUM 1 + \  
 2int café = SUM;
int main(void) { return caf\u00e9 != 3 || __LINE__ != 6; }