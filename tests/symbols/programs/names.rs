// SPDX-License-Identifier: GPL-2.0
// Stops below a generic method.
extern "C" {
    fn raise(signal: i32) -> i32;
}

const SIGWINCH: i32 = 28;

struct Cart<T>(T);

impl<T> Cart<T> {
    #[inline(never)]
    fn add(&self) -> i32 {
        unsafe { raise(SIGWINCH) + 1 } // line: inner
    }
}

fn main() {
    assert_eq!(Cart(0u8).add(), 1);
}
