//! Counts the stones in every five-cell window of the board at once.

use crate::bits::Bits;

/// Three sets, for at least one, two and three stones of a side in a window that he can still fill.
pub type ByStones<const W: usize> = [Bits<W>; 3];

/// The first cells of the windows along one line. `open` is the board without the other side's stones.
#[inline(always)]
pub fn starts<const W: usize>(own: Bits<W>, open: Bits<W>, step: usize) -> ByStones<W> {
    #[inline(always)]
    fn add<const W: usize>(a: Bits<W>, b: Bits<W>, c: Bits<W>) -> (Bits<W>, Bits<W>) {
        (a ^ b ^ c, (a & b) | (c & (a ^ b)))
    }
    let pairs = open & open.down(step);
    let live = pairs & pairs.down(2 * step) & open.down(4 * step);
    let (odd, first_carry) = add(own, own.down(step), own.down(2 * step));
    let (odd, second_carry) = add(odd, own.down(3 * step), own.down(4 * step));
    let two = first_carry | second_carry;
    let three = (first_carry & second_carry) | (two & odd);
    [live & (two | odd), live & two, live & three]
}

#[inline(always)]
fn add_line<const W: usize>(cells: &mut ByStones<W>, own: Bits<W>, open: Bits<W>, step: usize) {
    let starts = starts(own, open, step);
    for stones in 0..3 {
        let first = starts[stones];
        let pairs = first | first.up(step);
        cells[stones] |= pairs | pairs.up(2 * step) | first.up(4 * step);
    }
}

#[inline(always)]
fn cover_portable<const W: usize>(own: &Bits<W>, open: &Bits<W>) -> ByStones<W> {
    let mut cells = [Bits::NONE; 3];
    // Written out so that every shift is by a constant.
    add_line(&mut cells, *own, *open, Bits::<W>::STEPS[0]);
    add_line(&mut cells, *own, *open, Bits::<W>::STEPS[1]);
    add_line(&mut cells, *own, *open, Bits::<W>::STEPS[2]);
    add_line(&mut cells, *own, *open, Bits::<W>::STEPS[3]);
    cells
}

/// All cells of the windows, whether empty or not.
#[allow(unsafe_code)]
pub fn cover<const W: usize>(own: &Bits<W>, open: &Bits<W>) -> ByStones<W> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn cover_avx2<const W: usize>(own: &Bits<W>, open: &Bits<W>) -> ByStones<W> {
            cover_portable(own, open)
        }
        // SAFETY: the processor has AVX2.
        return unsafe { cover_avx2(own, open) };
    }
    cover_portable(own, open)
}
