;; The sweep's own loops, which in plain JavaScript take longer than the conversion under test.
(module
  (memory (export "memory") 5)

  (func (export "countFrom") (param $address i32) (param $first i32) (param $count i32)
    (local $inputs v128)
    (local.set $inputs (i32x4.add (i32x4.splat (local.get $first)) (v128.const i32x4 0 1 2 3)))
    (loop $next
      (v128.store (local.get $address) (local.get $inputs))
      (local.set $address (i32.add (local.get $address) (i32.const 16)))
      (local.set $inputs (i32x4.add (local.get $inputs) (v128.const i32x4 4 4 4 4)))
      (br_if $next (local.tee $count (i32.sub (local.get $count) (i32.const 4))))))

  ;; Adds `count` results, `stride` bits apart from address 32 on, to the lanes of the linear sum
  ;; at address 0 and of the mixed sum at address 16.
  (func (export "accumulate") (param $first i32) (param $count i32) (param $stride i32)
    (local $bit i32) (local $address i32) (local $unused i32)
    (local $lifts v128) (local $left v128) (local $counted v128) (local $results v128)
    (local $spread v128) (local $hash v128) (local $linear v128) (local $mixed v128)

    ;; Lanes cannot shift by different amounts, so a multiplication lifts each one's code to the top.
    (local.set $unused (i32.sub (i32.const 32) (local.get $stride)))
    (i32x4.splat (i32.shl (i32.const 1) (local.get $unused)))
    (i32x4.replace_lane 1 (i32.shl (i32.const 1) (i32.mul (local.get $stride) (i32.const -2))))
    (i32x4.replace_lane 2 (i32.shl (i32.const 1) (i32.mul (local.get $stride) (i32.const -3))))
    (i32x4.replace_lane 3 (i32.shl (i32.const 1) (i32.mul (local.get $stride) (i32.const -4))))
    (local.set $lifts)

    (local.set $left (i32x4.sub (i32x4.splat (local.get $count)) (v128.const i32x4 0 1 2 3)))
    (local.set $spread
      (i32x4.mul
        (i32x4.add (i32x4.splat (local.get $first)) (v128.const i32x4 0 1 2 3))
        (i32x4.splat (i32.const 0x9e3779b1))))
    (local.set $linear (v128.load (i32.const 0)))
    (local.set $mixed (v128.load (i32.const 16)))

    (loop $next
      (local.set $address (i32.shr_u (local.get $bit) (i32.const 3)))
      (local.set $results
        (if (result v128) (i32.eq (local.get $stride) (i32.const 32))
          (then (v128.load offset=32 (local.get $address)))
          (else
            (if (result v128) (i32.eq (local.get $stride) (i32.const 16))
              (then (v128.load16x4_u offset=32 (local.get $address)))
              (else
                (i32.load offset=32 (local.get $address))
                (i32x4.splat (i32.shr_u (i32.and (local.get $bit) (i32.const 7))))
                (i32x4.shr_u (i32x4.mul (local.get $lifts)) (local.get $unused)))))))
      (local.set $counted (i32x4.gt_s (local.get $left) (v128.const i32x4 0 0 0 0)))

      (i32x4.add (local.get $results) (v128.const i32x4 1 1 1 1))
      (i32x4.mul (v128.or (local.get $spread) (v128.const i32x4 1 1 1 1)))
      (local.set $linear (i32x4.add (v128.and (local.get $counted)) (local.get $linear)))

      (i32x4.mul (local.get $results) (i32x4.splat (i32.const 0x85ebca6b)))
      (local.tee $hash (i32x4.add (local.get $spread)))
      (v128.xor (i32x4.shr_u (local.get $hash) (i32.const 15)))
      (local.tee $hash (i32x4.mul (i32x4.splat (i32.const 0x2c1b3c6d))))
      (v128.xor (i32x4.shr_u (local.get $hash) (i32.const 13)))
      (local.set $mixed (i32x4.add (v128.and (local.get $counted)) (local.get $mixed)))

      ;; Four times 0x9e3779b1.
      (local.set $spread (i32x4.add (local.get $spread) (i32x4.splat (i32.const 0x78dde6c4))))
      (local.set $left (i32x4.sub (local.get $left) (v128.const i32x4 4 4 4 4)))
      (local.set $bit (i32.add (local.get $bit) (i32.shl (local.get $stride) (i32.const 2))))
      (br_if $next (i32.gt_s (local.tee $count (i32.sub (local.get $count) (i32.const 4))) (i32.const 0))))

    (v128.store (i32.const 0) (local.get $linear))
    (v128.store (i32.const 16) (local.get $mixed))))
