#include "textflag.h"

// Every tile kernel keeps these registers:
//   DI  where the scores go      SI  the first tile of the group
//   DX  bytes in a tile          R13 the last tile
//   R11 the first term           R12 the end of the terms
#define LOAD_ARGUMENTS \
	MOVQ dst_base+0(FP), DI; \
	MOVQ tiles_base+24(FP), SI; \
	MOVQ tiles_len+32(FP), R13; \
	MOVQ tileSize+48(FP), DX; \
	SUBQ DX, R13; \
	LEAQ (SI)(R13*4), R13; \
	SHLQ $2, DX; \
	MOVQ terms_base+56(FP), R11; \
	MOVQ terms_len+64(FP), R12; \
	LEAQ (R11)(R12*8), R12

// A short group reads the last tile again, which saves a loop for remainders.
#define NEXT_TILE(from, to) \
	LEAQ (from)(DX*1), to; \
	CMPQ to, R13; \
	CMOVQHI R13, to

#define FOUR_TILES \
	NEXT_TILE(SI, R8); \
	NEXT_TILE(R8, R9); \
	NEXT_TILE(R9, R10); \
	MOVQ R11, BX

#define CLEAR_FOUR(a, b, c, d) \
	VXORPS a, a, a; \
	VXORPS b, b, b; \
	VXORPS c, c, c; \
	VXORPS d, d, d

// func dotsAVX512(dst, tiles []float32, tileSize int, terms []term)
TEXT ·dotsAVX512(SB), NOSPLIT, $0-80
	LOAD_ARGUMENTS

group:
	FOUR_TILES
	CLEAR_FOUR(X0, X1, X2, X3)

term:
	MOVL         (BX), AX
	VBROADCASTSS 4(BX), Z8
	VFMADD231PS  (SI)(AX*4), Z8, Z0
	VFMADD231PS  (R8)(AX*4), Z8, Z1
	VFMADD231PS  (R9)(AX*4), Z8, Z2
	VFMADD231PS  (R10)(AX*4), Z8, Z3
	ADDQ         $8, BX
	CMPQ         BX, R12
	JB           term

	VMOVUPS Z0, (DI)
	VMOVUPS Z1, 64(DI)
	VMOVUPS Z2, 128(DI)
	VMOVUPS Z3, 192(DI)
	ADDQ    $256, DI
	LEAQ    (SI)(DX*4), SI
	CMPQ    SI, R13
	JBE     group
	VZEROUPPER
	RET

// func dotsAVX2(dst, tiles []float32, tileSize int, terms []term)
TEXT ·dotsAVX2(SB), NOSPLIT, $0-80
	LOAD_ARGUMENTS

group:
	FOUR_TILES
	CLEAR_FOUR(X0, X1, X2, X3)
	CLEAR_FOUR(X4, X5, X6, X7)

term:
	MOVL         (BX), AX
	VBROADCASTSS 4(BX), Y8
	VFMADD231PS  (SI)(AX*4), Y8, Y0
	VFMADD231PS  32(SI)(AX*4), Y8, Y1
	VFMADD231PS  (R8)(AX*4), Y8, Y2
	VFMADD231PS  32(R8)(AX*4), Y8, Y3
	VFMADD231PS  (R9)(AX*4), Y8, Y4
	VFMADD231PS  32(R9)(AX*4), Y8, Y5
	VFMADD231PS  (R10)(AX*4), Y8, Y6
	VFMADD231PS  32(R10)(AX*4), Y8, Y7
	ADDQ         $8, BX
	CMPQ         BX, R12
	JB           term

	VMOVUPS Y0, (DI)
	VMOVUPS Y1, 32(DI)
	VMOVUPS Y2, 64(DI)
	VMOVUPS Y3, 96(DI)
	VMOVUPS Y4, 128(DI)
	VMOVUPS Y5, 160(DI)
	VMOVUPS Y6, 192(DI)
	VMOVUPS Y7, 224(DI)
	ADDQ    $256, DI
	LEAQ    (SI)(DX*4), SI
	CMPQ    SI, R13
	JBE     group
	VZEROUPPER
	RET

#define RATIO_AND_MASS(row, inverse, scratch, ratio, mass) \
	VMOVUPS row, scratch; \
	VADDPS  scratch, mass, mass; \
	VMULPS  scratch, inverse, scratch; \
	VMAXPS  scratch, ratio, ratio

// CX points at the gains.
#define STORE_SCORE(at, ratio, mass, zero, whole, penalty) \
	VSUBPS       mass, whole, mass; \
	VMAXPS       zero, mass, mass; \
	VFNMADD213PS at(CX), penalty, mass; \
	VDIVPS       ratio, mass, mass; \
	VMOVUPS      mass, at(DI)

// func sawtoothAVX512(dst, tiles []float32, tileSize int, terms []term, gains []float32, whole, penalty float32)
TEXT ·sawtoothAVX512(SB), NOSPLIT, $0-112
	LOAD_ARGUMENTS
	MOVQ         gains_base+80(FP), CX
	VXORPS       X10, X10, X10
	VBROADCASTSS whole+104(FP), Z11
	VBROADCASTSS penalty+108(FP), Z12

group:
	FOUR_TILES
	CLEAR_FOUR(X0, X1, X2, X3)
	CLEAR_FOUR(X4, X5, X6, X7)

term:
	MOVL         (BX), AX
	VBROADCASTSS 4(BX), Z8
	RATIO_AND_MASS((SI)(AX*4), Z8, Z9, Z0, Z4)
	RATIO_AND_MASS((R8)(AX*4), Z8, Z9, Z1, Z5)
	RATIO_AND_MASS((R9)(AX*4), Z8, Z9, Z2, Z6)
	RATIO_AND_MASS((R10)(AX*4), Z8, Z9, Z3, Z7)
	ADDQ         $8, BX
	CMPQ         BX, R12
	JB           term

	STORE_SCORE(0, Z0, Z4, Z10, Z11, Z12)
	STORE_SCORE(64, Z1, Z5, Z10, Z11, Z12)
	STORE_SCORE(128, Z2, Z6, Z10, Z11, Z12)
	STORE_SCORE(192, Z3, Z7, Z10, Z11, Z12)
	ADDQ $256, DI
	ADDQ $256, CX
	LEAQ (SI)(DX*4), SI
	CMPQ SI, R13
	JBE  group
	VZEROUPPER
	RET

// func sawtoothAVX2(dst, tiles []float32, tileSize int, terms []term, gains []float32, whole, penalty float32)
TEXT ·sawtoothAVX2(SB), NOSPLIT, $0-112
	LOAD_ARGUMENTS
	MOVQ         gains_base+80(FP), CX
	VXORPS       X10, X10, X10
	VBROADCASTSS whole+104(FP), Y11
	VBROADCASTSS penalty+108(FP), Y12

group:
	NEXT_TILE(SI, R8)
	MOVQ R11, BX
	CLEAR_FOUR(X0, X1, X2, X3)
	CLEAR_FOUR(X4, X5, X6, X7)

term:
	MOVL         (BX), AX
	VBROADCASTSS 4(BX), Y8
	RATIO_AND_MASS((SI)(AX*4), Y8, Y9, Y0, Y4)
	RATIO_AND_MASS(32(SI)(AX*4), Y8, Y9, Y1, Y5)
	RATIO_AND_MASS((R8)(AX*4), Y8, Y9, Y2, Y6)
	RATIO_AND_MASS(32(R8)(AX*4), Y8, Y9, Y3, Y7)
	ADDQ         $8, BX
	CMPQ         BX, R12
	JB           term

	STORE_SCORE(0, Y0, Y4, Y10, Y11, Y12)
	STORE_SCORE(32, Y1, Y5, Y10, Y11, Y12)
	STORE_SCORE(64, Y2, Y6, Y10, Y11, Y12)
	STORE_SCORE(96, Y3, Y7, Y10, Y11, Y12)
	ADDQ $128, DI
	ADDQ $128, CX
	LEAQ (SI)(DX*2), SI
	CMPQ SI, R13
	JBE  group
	VZEROUPPER
	RET

// func largestAVX2(scores []float32) float32
TEXT ·largestAVX2(SB), NOSPLIT, $0-28
	MOVQ         scores_base+0(FP), SI
	MOVQ         scores_len+8(FP), CX
	VBROADCASTSS (SI), Y0
	VMOVAPS      Y0, Y1

sixteen:
	CMPQ   CX, $16
	JB     fold
	VMAXPS (SI), Y0, Y0
	VMAXPS 32(SI), Y1, Y1
	ADDQ   $64, SI
	SUBQ   $16, CX
	JMP    sixteen

fold:
	VMAXPS       Y1, Y0, Y0
	VEXTRACTF128 $1, Y0, X1
	VMAXPS       X1, X0, X0
	VPERMILPS    $0x4e, X0, X1
	VMAXPS       X1, X0, X0
	VPERMILPS    $0xb1, X0, X1
	VMAXPS       X1, X0, X0

one:
	TESTQ  CX, CX
	JZ     done
	VMAXSS (SI), X0, X0
	ADDQ   $4, SI
	DECQ   CX
	JMP    one

done:
	VMOVSS X0, ret+24(FP)
	VZEROUPPER
	RET

#define LESS_THAN $0x11

// func firstAboveAVX2(scores []float32, threshold float32) int
TEXT ·firstAboveAVX2(SB), NOSPLIT, $0-40
	MOVQ         scores_base+0(FP), SI
	MOVQ         scores_len+8(FP), CX
	VBROADCASTSS threshold+24(FP), Y0
	XORQ         AX, AX

eight:
	LEAQ      8(AX), DX
	CMPQ      DX, CX
	JA        one
	VCMPPS    LESS_THAN, (SI)(AX*4), Y0, Y1
	VMOVMSKPS Y1, BX
	BSFL      BX, BX
	JNZ       found
	MOVQ      DX, AX
	JMP       eight

found:
	ADDQ BX, AX
	JMP  done

one:
	CMPQ     AX, CX
	JAE      done
	VMOVSS   (SI)(AX*4), X1
	VUCOMISS X0, X1
	JA       done
	INCQ     AX
	JMP      one

done:
	MOVQ AX, ret+32(FP)
	VZEROUPPER
	RET
