//! Interval arithmetic. The rules allow some error, so the reference predicts a range of values.

use std::ops::{Add, Mul, Sub};

use rastrum::Compare;

/// Every value that a conforming device may produce.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub low: f64,
    pub high: f64,
}

impl Span {
    pub const ZERO: Self = Self::exact(0.0);
    pub const ONE: Self = Self::exact(1.0);
    /// Finite, so that multiplying by zero gives zero.
    pub const ANY: Self = Self { low: -1e30, high: 1e30 };

    pub const fn exact(value: f64) -> Self {
        Self { low: value, high: value }
    }

    /// The least span that holds all the values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        values.into_iter().map(Self::exact).reduce(Self::union).expect("a span needs a value")
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn widen(self, error: f64) -> Self {
        Self { low: self.low - error, high: self.high + error }
    }

    /// Applies a function that never falls.
    pub fn map(self, rising: impl Fn(f64) -> f64) -> Self {
        Self { low: rising(self.low), high: rising(self.high) }
    }

    pub fn clamp(self, low: f64, high: f64) -> Self {
        self.map(|value| value.clamp(low, high))
    }

    pub fn min(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.min(other.high) }
    }

    pub fn max(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.max(other.high) }
    }

    pub fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    pub fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// `self FUNC other`, or `None` if it could go either way.
    pub fn compare(self, func: Compare, other: Self) -> Option<bool> {
        let may_be_equal = self.low <= other.high && other.low <= self.high;
        let (least, most) = (holds(func, self.low, other.high), holds(func, self.high, other.low));
        (least == most && (!may_be_equal || least == holds(func, 0.0, 0.0))).then_some(least)
    }
}

/// `new FUNC stored` (§17.11).
pub fn holds(func: Compare, new: f64, stored: f64) -> bool {
    match func {
        Compare::Never => false,
        Compare::Less => new < stored,
        Compare::Equal => new == stored,
        Compare::LessEqual => new <= stored,
        Compare::Greater => new > stored,
        Compare::NotEqual => new != stored,
        Compare::GreaterEqual => new >= stored,
        Compare::Always => true,
    }
}

impl Add for Span {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }
}

impl Sub for Span {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { low: self.low - other.high, high: self.high - other.low }
    }
}

impl Mul for Span {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self::of([self.low * other.low, self.low * other.high, self.high * other.low, self.high * other.high])
    }
}
