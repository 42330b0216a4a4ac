#include "textflag.h"

// Both Combine kernels keep these registers:
//   DI  the next columns of dst   SI  the same columns of the table's first row
//   CX  columns left              DX  bytes in a row
//   R8  the row indices           R9  the weights        R10 how many there are
#define LOAD_ARGUMENTS \
	MOVQ dst_base+0(FP), DI; \
	MOVQ dst_len+8(FP), CX; \
	MOVQ CX, DX; \
	SHLQ $3, DX; \
	MOVQ table_base+24(FP), SI; \
	MOVQ rows_base+48(FP), R8; \
	MOVQ rows_len+56(FP), R10; \
	MOVQ weights_base+72(FP), R9

// Points AX at row number BX, and moves BX on.
#define NEXT_ROW(weight) \
	MOVL         (R8)(BX*4), AX; \
	IMULQ        DX, AX; \
	ADDQ         SI, AX; \
	VBROADCASTSD (R9)(BX*8), weight; \
	INCQ         BX

#define START_SUMS \
	XORQ   BX, BX; \
	VXORPS X0, X0, X0; \
	VXORPS X1, X1, X1; \
	VXORPS X2, X2, X2; \
	VXORPS X3, X3, X3; \
	VXORPS X4, X4, X4; \
	VXORPS X5, X5, X5; \
	VXORPS X6, X6, X6; \
	VXORPS X7, X7, X7

#define ADVANCE(columns) \
	ADDQ $(8*columns), DI; \
	ADDQ $(8*columns), SI; \
	SUBQ $columns, CX

// func combineAVX512(dst, table []float64, rows []int32, weights []float64)
TEXT ·combineAVX512(SB), NOSPLIT, $0-96
	LOAD_ARGUMENTS

columns:
	START_SUMS
	CMPQ CX, $64
	JAE  wide
	CMPQ CX, $16
	JAE  pair
	CMPQ CX, $0
	JNE  single
	VZEROUPPER
	RET

wide:
	NEXT_ROW(Z8)
	VFMADD231PD (AX), Z8, Z0
	VFMADD231PD 64(AX), Z8, Z1
	VFMADD231PD 128(AX), Z8, Z2
	VFMADD231PD 192(AX), Z8, Z3
	VFMADD231PD 256(AX), Z8, Z4
	VFMADD231PD 320(AX), Z8, Z5
	VFMADD231PD 384(AX), Z8, Z6
	VFMADD231PD 448(AX), Z8, Z7
	CMPQ        BX, R10
	JB          wide
	VMOVUPD     Z0, (DI)
	VMOVUPD     Z1, 64(DI)
	VMOVUPD     Z2, 128(DI)
	VMOVUPD     Z3, 192(DI)
	VMOVUPD     Z4, 256(DI)
	VMOVUPD     Z5, 320(DI)
	VMOVUPD     Z6, 384(DI)
	VMOVUPD     Z7, 448(DI)
	ADVANCE(64)
	JMP         columns

pair:
	NEXT_ROW(Z8)
	VFMADD231PD (AX), Z8, Z0
	VFMADD231PD 64(AX), Z8, Z1
	CMPQ        BX, R10
	JB          pair
	VMOVUPD     Z0, (DI)
	VMOVUPD     Z1, 64(DI)
	ADVANCE(16)
	JMP         columns

single:
	NEXT_ROW(Z8)
	VFMADD231PD (AX), Z8, Z0
	CMPQ        BX, R10
	JB          single
	VMOVUPD     Z0, (DI)
	ADVANCE(8)
	JMP         columns

// func combineAVX2(dst, table []float64, rows []int32, weights []float64)
TEXT ·combineAVX2(SB), NOSPLIT, $0-96
	LOAD_ARGUMENTS

columns:
	START_SUMS
	CMPQ CX, $32
	JAE  wide
	CMPQ CX, $0
	JNE  pair
	VZEROUPPER
	RET

wide:
	NEXT_ROW(Y8)
	VFMADD231PD (AX), Y8, Y0
	VFMADD231PD 32(AX), Y8, Y1
	VFMADD231PD 64(AX), Y8, Y2
	VFMADD231PD 96(AX), Y8, Y3
	VFMADD231PD 128(AX), Y8, Y4
	VFMADD231PD 160(AX), Y8, Y5
	VFMADD231PD 192(AX), Y8, Y6
	VFMADD231PD 224(AX), Y8, Y7
	CMPQ        BX, R10
	JB          wide
	VMOVUPD     Y0, (DI)
	VMOVUPD     Y1, 32(DI)
	VMOVUPD     Y2, 64(DI)
	VMOVUPD     Y3, 96(DI)
	VMOVUPD     Y4, 128(DI)
	VMOVUPD     Y5, 160(DI)
	VMOVUPD     Y6, 192(DI)
	VMOVUPD     Y7, 224(DI)
	ADVANCE(32)
	JMP         columns

pair:
	NEXT_ROW(Y8)
	VFMADD231PD (AX), Y8, Y0
	VFMADD231PD 32(AX), Y8, Y1
	CMPQ        BX, R10
	JB          pair
	VMOVUPD     Y0, (DI)
	VMOVUPD     Y1, 32(DI)
	ADVANCE(8)
	JMP         columns

// func columnMaxAVX2(dst, table []float64)
TEXT ·columnMaxAVX2(SB), NOSPLIT, $0-48
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ CX, DX
	MOVQ table_base+24(FP), SI
	MOVQ table_len+32(FP), R8
	LEAQ (SI)(R8*8), R8

columns:
	MOVQ    SI, AX
	VMOVUPD (AX), Y0
	VMOVUPD 32(AX), Y1

row:
	VMAXPD (AX), Y0, Y0
	VMAXPD 32(AX), Y1, Y1
	LEAQ   (AX)(DX*8), AX
	CMPQ   AX, R8
	JB     row

	VMOVUPD Y0, (DI)
	VMOVUPD Y1, 32(DI)
	ADVANCE(8)
	JNZ     columns
	VZEROUPPER
	RET

// func eliminateAVX2(table, pivot, factors []float64)
TEXT ·eliminateAVX2(SB), NOSPLIT, $0-72
	MOVQ table_base+0(FP), DI
	MOVQ factors_base+48(FP), R8
	MOVQ factors_len+56(FP), R9

row:
	MOVQ         pivot_base+24(FP), SI
	MOVQ         pivot_len+32(FP), CX
	VBROADCASTSD (R8), Y8

columns:
	VMOVUPD      (DI), Y0
	VMOVUPD      32(DI), Y1
	VFNMADD231PD (SI), Y8, Y0
	VFNMADD231PD 32(SI), Y8, Y1
	VMOVUPD      Y0, (DI)
	VMOVUPD      Y1, 32(DI)
	ADVANCE(8)
	JNZ          columns

	ADDQ $8, R8
	DECQ R9
	JNZ  row
	VZEROUPPER
	RET
