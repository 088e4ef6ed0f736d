#include "textflag.h"

TEXT ·Syscall(SB), NOSPLIT, $0-64
	MOVQ number+0(FP), AX
	MOVQ a1+8(FP), DI
	MOVQ a2+16(FP), SI
	MOVQ a3+24(FP), DX
	MOVQ a4+32(FP), R10
	MOVQ a5+40(FP), R8
	MOVQ a6+48(FP), R9
	SYSCALL
	MOVQ AX, ret+56(FP)
	RET

TEXT ·CompareAndSwap(SB), NOSPLIT, $0-25
	MOVQ p+0(FP), BX
	MOVQ from+8(FP), AX
	MOVQ to+16(FP), CX
	LOCK
	CMPXCHGQ CX, (BX)
	SETEQ ret+24(FP)
	RET

TEXT ·Load(SB), NOSPLIT, $0-16
	MOVQ p+0(FP), AX
	MOVQ (AX), AX
	MOVQ AX, ret+8(FP)
	RET

TEXT ·Store(SB), NOSPLIT, $0-16
	MOVQ p+0(FP), AX
	MOVQ value+8(FP), BX
	MOVQ BX, (AX)
	RET

TEXT ·Frame(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ BP, fp+0(FP)
	MOVQ (TLS), AX
	MOVQ AX, goroutine+8(FP)
	RET

TEXT ·Prefetch(SB), NOSPLIT, $0-16
	MOVQ first+0(FP), AX
	MOVQ second+8(FP), BX
	PREFETCHT0 (AX)
	PREFETCHT0 (BX)
	RET
