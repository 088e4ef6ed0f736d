#include "textflag.h"

TEXT ·Syscall(SB), NOSPLIT, $0-64
	MOVD number+0(FP), R8
	MOVD a1+8(FP), R0
	MOVD a2+16(FP), R1
	MOVD a3+24(FP), R2
	MOVD a4+32(FP), R3
	MOVD a5+40(FP), R4
	MOVD a6+48(FP), R5
	SVC
	MOVD R0, ret+56(FP)
	RET

TEXT ·CompareAndSwap(SB), NOSPLIT, $0-25
	MOVD p+0(FP), R0
	MOVD from+8(FP), R1
	MOVD to+16(FP), R2

retry:
	LDAXR (R0), R3
	CMP   R1, R3
	BNE   done
	STLXR R2, (R0), R3
	CBNZ  R3, retry

done:
	CSET EQ, R0
	MOVB R0, ret+24(FP)
	RET

TEXT ·Load(SB), NOSPLIT, $0-16
	MOVD p+0(FP), R0
	LDAR (R0), R0
	MOVD R0, ret+8(FP)
	RET

TEXT ·Store(SB), NOSPLIT, $0-16
	MOVD p+0(FP), R0
	MOVD value+8(FP), R1
	STLR R1, (R0)
	RET

TEXT ·Frame(SB), NOSPLIT|NOFRAME, $0-16
	MOVD R29, fp+0(FP)
	MOVD g, R0
	MOVD R0, goroutine+8(FP)
	RET

TEXT ·Prefetch(SB), NOSPLIT, $0-16
	MOVD first+0(FP), R0
	MOVD second+8(FP), R1
	PRFM (R0), PLDL1KEEP
	PRFM (R1), PLDL1KEEP
	RET
