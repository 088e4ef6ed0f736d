#include "textflag.h"

// The Go runtime exports this word to C.
DATA goasan_door+0(SB)/8, $·enter(SB)
GLOBL goasan_door(SB), NOPTR, $8

// void enter(struct goasan_request *), in the C calling convention.
// Go code keeps none of the registers that C expects back.
TEXT ·enter(SB), NOSPLIT, $56-0
	MOVQ BX, 16(SP)
	MOVQ R12, 24(SP)
	MOVQ R13, 32(SP)
	MOVQ R14, 40(SP)
	MOVQ R15, 48(SP)
	MOVQ DI, 0(SP)
	MOVQ (TLS), AX
	MOVQ AX, 8(SP)
	CALL ·serve(SB)
	MOVQ 16(SP), BX
	MOVQ 24(SP), R12
	MOVQ 32(SP), R13
	MOVQ 40(SP), R14
	MOVQ 48(SP), R15
	RET
