#include "textflag.h"

// The Go runtime exports this word to C.
DATA goasan_door+0(SB)/8, $·enter(SB)
GLOBL goasan_door(SB), NOPTR, $8

// void enter(struct goasan_request *), in the C calling convention.
// Go code keeps none of the registers that C expects back.
TEXT ·enter(SB), NOSPLIT|NOFRAME, $0-0
	SUB   $208, RSP
	STP   (R19, R20), 32(RSP)
	STP   (R21, R22), 48(RSP)
	STP   (R23, R24), 64(RSP)
	STP   (R25, R26), 80(RSP)
	STP   (R27, g), 96(RSP)
	STP   (R29, R30), 112(RSP)
	FSTPD (F8, F9), 128(RSP)
	FSTPD (F10, F11), 144(RSP)
	FSTPD (F12, F13), 160(RSP)
	FSTPD (F14, F15), 176(RSP)
	MOVD  R0, 8(RSP)
	MOVD  ZR, g
	CALL  runtime·load_g(SB)
	MOVD  g, 16(RSP)

	// An indirect call keeps this frame, on a C stack, out of the linker's nosplit count.
	MOVD  $·serve(SB), R0
	CALL  (R0)
	LDP   32(RSP), (R19, R20)
	LDP   48(RSP), (R21, R22)
	LDP   64(RSP), (R23, R24)
	LDP   80(RSP), (R25, R26)
	LDP   96(RSP), (R27, g)
	LDP   112(RSP), (R29, R30)
	FLDPD 128(RSP), (F8, F9)
	FLDPD 144(RSP), (F10, F11)
	FLDPD 160(RSP), (F12, F13)
	FLDPD 176(RSP), (F14, F15)
	ADD   $208, RSP
	RET
