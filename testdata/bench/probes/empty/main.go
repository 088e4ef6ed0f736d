// Empty starts and exits with all of goasan's runtime switched on.
package main

// #include <stdlib.h>
import "C"

func main() { C.free(C.malloc(1)) }
