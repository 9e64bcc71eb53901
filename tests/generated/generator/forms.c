/* The operations, as patterns. Only those with one right answer are here, so of the maths functions
 * only the exact ones. For a result of some type, with lanes of T, these are filled in:
 *
 *   $a  an expression of that type       $s  a scalar T              $c  a condition
 *   $o  one with lanes of another type   $v  a vector of T           $u  a u32
 *   $b  an integer one of the same size
 *   $T  T                                $n  the number of lanes     $#  the value's number
 *   $E  an element type that loads as T. Throughout a pattern it is the same, as is the type of $v.
 *   $C  a cast to T, for a scalar        $S  the macro that settles a float
 *   $K  a constant T                     $k  a number below 40       $h  one below T's bits
 *   $p  a power of two below 128         $f  a way to fold           $g  an atomic update */
#include "generator.h"

const form leaves[] = {
    {NUMBER | SCALAR, "cube_load(x_$E, ABSOLUTE_POS)"},
    {NUMBER | SCALAR, "cube_load(x_$E, ABSOLUTE_POS * 3 + $k)"},
    {NUMBER | SCALAR, "cube_load_or(x_$E, (i64)ABSOLUTE_POS * $k - $k, $K)"},
    {NUMBER | VECTOR, "cube_load_vec(x_$E, (ABSOLUTE_POS + $k) * $n, $n)"},
    {NUMBER | VECTOR, "cube_load_vec_or(x_$E, ABSOLUTE_POS * $k + $k, $n, $K)"},
    {NUMBER | VECTOR, "cube_vec_unpack($E, cube_load_raw(x_$E, ABSOLUTE_POS * $n, $n))"},
    {0, NULL},
};

const form operations[] = {
    {NUMBER | EITHER, "cube_min($a, $a)"},
    {NUMBER | EITHER, "cube_max($a, $a)"},
    {NUMBER | EITHER, "cube_clamp($a, $s, $s)"},
    {NUMBER | EITHER, "cube_abs($a)"},
    {NUMBER | EITHER, "cube_if($c, $a, $a)"},
    {NUMBER | EITHER, "cube_select($c, $a, $a)"},
    {NUMBER | EITHER,
     "cube_match($u % 8, cube_arm((0, 7), $a), cube_arm(cube_range(2, 4), $a), cube_else($a))"},
    {NUMBER | SCALAR, "cube_cast($T, $o)"},
    {NUMBER | SCALAR, "cube_cast($T, cube_cast($E, $o))"},
    {NUMBER | SCALAR, "cube_bitcast($T, $b)"},
    {NUMBER | SCALAR, "cube_vec_min($v)"},
    {NUMBER | SCALAR, "cube_vec_max($v)"},
    {NUMBER | SCALAR, "$S(cube_vec_sum($v))"},
    {NUMBER | SCALAR, "$S(cube_vec_prod($v))"},
    {NUMBER | SCALAR, "($T)($v)[$u % 2]"},
    {NUMBER | VECTOR, "cube_vec_cast($E, $o)"},
    {NUMBER | VECTOR, "cube_vec_unpack($E, cube_vec_pack($E, $o))"},
    {NUMBER | VECTOR, "cube_bitcast(cube_vec($T, $n), $b)"},
    {NUMBER | VECTOR, "cube_vec_lookup($v, cube_vec_cast(u8, $o))"},
    {NUMBER | VECTOR, "cube_vec_splat($T, $n, $s)"},
    {NUMBER | VECTOR, "cube_vec_select($a < $a, $a, $a)"},
    {NUMBER | VECTOR, "cube_vec_select($o != 0, $a, $s)"},
    {NUMBER | VECTOR, "cube_vec_select(($a >= $s) & ~($a == $a), $s, $a)"},

    {INTEGER | EITHER, "cube_wrapping_add($a, $a)"},
    {INTEGER | EITHER, "cube_wrapping_sub($s, $a)"},
    {INTEGER | EITHER, "cube_wrapping_mul($a, $a)"},
    {INTEGER | EITHER, "cube_saturating_add($a, $a)"},
    {INTEGER | EITHER, "cube_saturating_add($a, $k)"},
    {INTEGER | EITHER, "cube_saturating_sub($a, $a)"},
    {INTEGER | EITHER, "cube_saturating_mul($a, $a)"},
    {INTEGER | EITHER, "cube_mul_hi($a, $a)"},
    {INTEGER | EITHER, "cube_rem($a, $C($a | $p))"},
    {INTEGER | EITHER, "cube_mod($a, $C($a | $p))"},
    {INTEGER | EITHER, "cube_div_floor($a, $C($a | $p))"},
    {INTEGER | EITHER, "cube_div_ceil($a, $C($a | $p))"},
    {INTEGER | EITHER, "cube_popcount($a)"},
    {INTEGER | EITHER, "cube_clz($a)"},
    {INTEGER | EITHER, "cube_ctz($a)"},
    {INTEGER | EITHER, "cube_bit_reverse($a)"},
    {INTEGER | EITHER, "$C($a ^ $a)"},
    {INTEGER | EITHER, "$C(~$a & $s)"},
    {INTEGER | EITHER, "$C($a >> $h)"},
    {INTEGER | EITHER, "$C($a >> ($a & 7))"},
    {INTEGER | EITHER, "$C($a / (($a & 63) | $p))"},
    {INTEGER | EITHER, "$C($a % ($T)(($s & 63) | $p))"},
    {INTEGER | SCALAR, "($T)cube_dot4_i8($u, $u, $u)"},
    {INTEGER | SCALAR, "($T)cube_dot4_u8($u, $u, $u)"},
    {INTEGER | SCALAR, "($T)cube_dot4_u8_i8($u, $u, $u)"},
    {INTEGER | SCALAR, "($T)cube_vec_dot($v, $v)"},
    {INTEGER | SCALAR, "($T)cube_philox($u, $s, $s)[$k % 4]"},
    {UNSIGNED | EITHER, "$C($a + $a)"},
    {UNSIGNED | EITHER, "$C($s - $a)"},
    {UNSIGNED | EITHER, "$C(-$a * $k)"},
    {UNSIGNED | EITHER, "$C($a << $h)"},
    {SIGNED | VECTOR, "cube_vec_cast($T, $o > 1)"},

    {REAL | EITHER, "$S($a + $a)"},
    {REAL | EITHER, "$S($s - $a)"},
    {REAL | EITHER, "$S($a * $a)"},
    {REAL | EITHER, "$S($a / $a)"},
    {REAL | EITHER, "(-$a)"},
    {REAL | EITHER, "cube_fma($a, $s, $a)"},
    {REAL | EITHER, "cube_fmin($a, $a)"},
    {REAL | EITHER, "cube_fmax($a, $a)"},
    {REAL | EITHER, "cube_fmod($a, $a)"},
    {REAL | EITHER, "$S(cube_mod($a, $a))"},
    {REAL | EITHER, "cube_copysign($a, $S($a))"},
    {REAL | EITHER, "cube_sqrt($a)"},
    {REAL | EITHER, "cube_floor($a)"},
    {REAL | EITHER, "cube_ceil($a)"},
    {REAL | EITHER, "cube_trunc($a)"},
    {REAL | EITHER, "cube_round($a)"},
    {REAL | EITHER, "cube_rint($a)"},
    {REAL | SCALAR, "($T)cube_random_uniform($u, $u, $u)[$k % 4]"},
    {0, NULL},
};

const form conditions[] = {
    {NUMBER | SCALAR, "($a < $a)"},
    {NUMBER | SCALAR, "($a >= $K)"},
    {NUMBER | SCALAR, "($a != $a)"},
    {NUMBER | SCALAR, "cube_cast(bool, $a)"},
    {NUMBER | SCALAR, "cube_vec_any($v > $v)"},
    {NUMBER | SCALAR, "cube_vec_all($v <= $v)"},
    {REAL | SCALAR, "cube_is_nan($a)"},
    {REAL | SCALAR, "cube_is_inf($a)"},
    {REAL | SCALAR, "cube_is_finite($a)"},
    {0, NULL},
};

/* Each declares v$#. Units cooperate only here, where all of them take part. */
const form statements[] = {
    {NUMBER | EITHER, "cube_let(v$#, cube_plane_$f($a));"},
    {NUMBER | EITHER, "cube_let(v$#, cube_plane_inclusive_$f($a));"},
    {NUMBER | EITHER, "cube_let(v$#, cube_plane_exclusive_$f($a));"},
    {NUMBER | EITHER, "cube_let(v$#, cube_block_$f($a));"},
    {NUMBER | EITHER, "cube_let(v$#, cube_block_inclusive_$f($a));"},
    {NUMBER | EITHER, "cube_let(v$#, cube_block_exclusive_$f($a));"},
    {NUMBER | EITHER, "cube_let(v$#, cube_plane_shuffle($a, $u % 32));"},
    {NUMBER | EITHER, "cube_let(v$#, cube_plane_shuffle_xor($a, $k % 32));"},
    {NUMBER | EITHER, "cube_let(v$#, cube_plane_shuffle_up($a, $k));"},
    {NUMBER | EITHER, "cube_let(v$#, cube_plane_shuffle_down($a, $k));"},
    {NUMBER | EITHER, "cube_let(v$#, cube_select(cube_plane_any($c), $a, $a));"},
    {NUMBER | EITHER, "cube_let(v$#, cube_select(cube_block_all($c), $a, $a));"},
    {NUMBER | SCALAR, "cube_let(v$#, cube_cast($T, cube_plane_ballot($c)));"},
    {NUMBER | EITHER,
     "cube_let(first$#, $a); __typeof__(cube_abs(first$#)) v$# = first$#; "
     "for (u32 turn = $u % 4; turn; turn--) v$# = $S(cube_combine((cube_op)turn, v$#, $a));"},
    {NUMBER | SCALAR, "cube_shared($E, s$#, 128); cube_store(s$#, UNIT_POS, $o); cube_sync(); "
                      "cube_let(v$#, cube_load(s$#, $u % CUBE_DIM));"},
    {NUMBER | VECTOR,
     "cube_shared($E, s$#, 64 * $n); cube_store_vec_clip(s$#, UNIT_POS * $n, $a); cube_sync(); "
     "cube_let(v$#, cube_load_vec_or(cube_sub(s$#, 0, cube_min(CUBE_DIM, 64U) * $n), UNIT_POS + "
     "$k, $n, $K));"},
    {NUMBER | SCALAR, "cube_shared($E, s$#, 128); cube_store(s$#, UNIT_POS, $a); cube_sync(); "
                      "cube_atomic_$g(s$#, $u % CUBE_DIM, $a); cube_sync(); cube_let(v$#, "
                      "cube_load(s$#, UNIT_POS));"},
    {0, NULL},
};
