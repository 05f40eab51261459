//! Numbers in as few bytes as they need (LEB128).

use five_game::Point;

use crate::FormatError;
use crate::certificate::invalid;

#[derive(Default)]
pub(crate) struct Writer(pub Vec<u8>);

impl Writer {
    pub fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    /// Writes `to - from`: in one byte if neither part exceeds 7, else as `0xff` and two numbers.
    pub fn offset(&mut self, from: Point, to: Point) {
        let [dx, dy] = [to.x.wrapping_sub(from.x), to.y.wrapping_sub(from.y)]
            .map(|d| ((d << 1) ^ (d >> 31)) as u32);
        if dx < 15 && dy < 15 {
            self.0.push((dy << 4 | dx) as u8);
        } else {
            self.0.push(0xff);
            self.number(dx.into());
            self.number(dy.into());
        }
    }
}

pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], FormatError> {
        self.0
            .split_off(..count)
            .ok_or_else(|| invalid("the data ends too soon"))
    }

    pub fn byte(&mut self) -> Result<u8, FormatError> {
        Ok(self.bytes(1)?[0])
    }

    pub fn number(&mut self) -> Result<u32, FormatError> {
        let mut number = 0u64;
        for shift in (0..35).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return u32::try_from(number).map_err(|_| invalid("a number is too large"));
            }
        }
        Err(invalid("a number is too long"))
    }

    pub fn offset(&mut self, from: Point) -> Result<Point, FormatError> {
        let parts = match self.byte()? {
            0xff => [self.number()?, self.number()?],
            byte => [u32::from(byte & 15), u32::from(byte >> 4)],
        };
        let [dx, dy] = parts.map(|part| (part >> 1) as i32 ^ -((part & 1) as i32));
        Ok(Point::new(from.x.wrapping_add(dx), from.y.wrapping_add(dy)))
    }
}
