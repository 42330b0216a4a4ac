#include "textflag.h"

// The kernels of scan.go. A row is one state of one tile: 32 lanes, 256 bytes.

DATA infinity<>+0(SB)/8, $0x7ff0000000000000
DATA infinity<>+8(SB)/8, $0xfff0000000000000
GLOBL infinity<>(SB), RODATA|NOPTR, $16

// SCAN is the loop that all four share: BEGIN a tile, take a STEP for each state
// with its row at R12 and its number at (R9)(AX*8), and END by storing scores at DI.
#define SCAN(BEGIN, STEP, END) \
	MOVQ    scores_base+0(FP), DI    \
	MOVQ    scores_len+8(FP), CX     \
	MOVQ    tiles_base+24(FP), SI    \
	MOVQ    width+48(FP), DX         \
	MOVQ    states_base+56(FP), R8   \
	MOVQ    states_len+64(FP), R10   \
	MOVQ    numbers_base+80(FP), R9  \
	SHLQ    $8, DX                   \
tile:                                \
	TESTQ   CX, CX                   \
	JLE     done                     \
	BEGIN                            \
	XORQ    AX, AX                   \
	JMP     more                     \
state:                               \
	MOVLQSX (R8)(AX*4), R12          \
	SHLQ    $8, R12                  \
	ADDQ    SI, R12                  \
	STEP                             \
	INCQ    AX                       \
more:                                \
	CMPQ    AX, R10                  \
	JLT     state                    \
	END                              \
	ADDQ    $256, DI                 \
	ADDQ    DX, SI                   \
	SUBQ    $32, CX                  \
	JMP     tile                     \
done:

// Registers 0 to 7 hold scores, 12 their starting value, 13 a state's number and 14 the best.
#define EACH_Z(OP) OP(0, Z0); OP(64, Z1); OP(128, Z2); OP(192, Z3)
#define EACH_Y(OP) OP(0, Y0); OP(32, Y1); OP(64, Y2); OP(96, Y3); OP(128, Y4); OP(160, Y5); OP(192, Y6); OP(224, Y7)

#define START_Z(offset, r) VMOVAPD Z12, r
#define START_Y(offset, r) VMOVAPD Y12, r
#define WEIGH_Z(offset, r) VFMADD231PD offset(R12), Z13, r
#define WEIGH_Y(offset, r) VFMADD231PD offset(R12), Y13, r
#define CLEAR_Z(offset, r) VMOVUPD offset(R12), Z8; VSUBPD Z13, Z8, Z8; VMINPD Z8, r, r
#define CLEAR_Y(offset, r) VMOVUPD offset(R12), Y8; VSUBPD Y13, Y8, Y8; VMINPD Y8, r, r
#define STORE(offset, r)   VMOVUPD r, offset(DI)

#define BEGIN_Z EACH_Z(START_Z)
#define BEGIN_Y EACH_Y(START_Y)
#define EXPECTATION_Z VBROADCASTSD (R9)(AX*8), Z13; EACH_Z(WEIGH_Z)
#define EXPECTATION_Y VBROADCASTSD (R9)(AX*8), Y13; EACH_Y(WEIGH_Y)
#define CLEARANCE_Z   VBROADCASTSD (R9)(AX*8), Z13; EACH_Z(CLEAR_Z)
#define CLEARANCE_Y   VBROADCASTSD (R9)(AX*8), Y13; EACH_Y(CLEAR_Y)

#define BEST_OF_FOUR(a, b, c, d, best) VMAXPD b, a, a; VMAXPD d, c, c; VMAXPD c, a, a; VMAXPD a, best, best
#define END_Z EACH_Z(STORE); BEST_OF_FOUR(Z0, Z1, Z2, Z3, Z14)
#define END_Y EACH_Y(STORE); BEST_OF_FOUR(Y0, Y1, Y2, Y3, Y14); BEST_OF_FOUR(Y4, Y5, Y6, Y7, Y14)

// These leave the largest lane of register 14 in its lowest.
#define REDUCE_Y \
	VEXTRACTF128 $1, Y14, X0   \
	VMAXPD       X0, X14, X14  \
	VPERMILPD    $1, X14, X0   \
	VMAXSD       X0, X14, X14  \
	VZEROUPPER
#define REDUCE_Z VEXTRACTF64X4 $1, Z14, Y0; VMAXPD Y0, Y14, Y14; REDUCE_Y

TEXT ·expectationsAVX512(SB), NOSPLIT, $0-112
	VXORPD       X12, X12, X12
	VBROADCASTSD infinity<>+8(SB), Z14
	SCAN(BEGIN_Z, EXPECTATION_Z, END_Z)
	REDUCE_Z
	MOVSD        X14, ret+104(FP)
	RET

TEXT ·expectationsAVX2(SB), NOSPLIT, $0-112
	VXORPD       X12, X12, X12
	VBROADCASTSD infinity<>+8(SB), Y14
	SCAN(BEGIN_Y, EXPECTATION_Y, END_Y)
	REDUCE_Y
	MOVSD        X14, ret+104(FP)
	RET

TEXT ·clearancesAVX512(SB), NOSPLIT, $0-112
	VBROADCASTSD infinity<>+0(SB), Z12
	VBROADCASTSD infinity<>+8(SB), Z14
	SCAN(BEGIN_Z, CLEARANCE_Z, END_Z)
	REDUCE_Z
	MOVSD        X14, ret+104(FP)
	RET

TEXT ·clearancesAVX2(SB), NOSPLIT, $0-112
	VBROADCASTSD infinity<>+0(SB), Y12
	VBROADCASTSD infinity<>+8(SB), Y14
	SCAN(BEGIN_Y, CLEARANCE_Y, END_Y)
	REDUCE_Y
	MOVSD        X14, ret+104(FP)
	RET

// The number of scores is a multiple of 16.
TEXT ·firstAtLeastAVX2(SB), NOSPLIT, $0-40
	MOVQ         scores_base+0(FP), SI
	MOVQ         scores_len+8(FP), CX
	VBROADCASTSD floor+24(FP), Y4
	XORQ         AX, AX

next:
	CMPQ   AX, CX
	JGE    done
	VCMPPD $2, (SI)(AX*8), Y4, Y0   // floor <= score
	VCMPPD $2, 32(SI)(AX*8), Y4, Y1
	VCMPPD $2, 64(SI)(AX*8), Y4, Y2
	VCMPPD $2, 96(SI)(AX*8), Y4, Y3
	VORPD  Y1, Y0, Y5
	VORPD  Y3, Y2, Y6
	VORPD  Y6, Y5, Y5
	VPTEST Y5, Y5
	JNZ    found
	ADDQ   $16, AX
	JMP    next

found:
	VMOVMSKPD Y0, R8
	VMOVMSKPD Y1, R9
	VMOVMSKPD Y2, R10
	VMOVMSKPD Y3, R11
	SHLL      $4, R9
	SHLL      $8, R10
	SHLL      $12, R11
	ORL       R9, R8
	ORL       R11, R10
	ORL       R10, R8
	BSFL      R8, R8
	ADDQ      R8, AX

done:
	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET
