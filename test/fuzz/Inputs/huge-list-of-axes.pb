
/
x0Placeholder*
dtype0*
shape:
=
x1Const*
dtype0	*#
valueB	€€€R
ÿÿÿÿÿÿÿÿÿ
E
UniqueV2UniqueV2x0x1*
dtype0*
out_idx0*
value0	"Ñ