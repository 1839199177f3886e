//! The machine's registers, numbered across the classes so that a set of them is one word.

use std::ops::{BitOr, Sub};

use super::super::isa::Isa;
use super::super::machine::general::{CALLEE_SAVED, RSP};
use super::super::machine::{Class, Place};
use super::Var;

/// General registers count from 0, mask registers from 16 and vector registers from 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(u8);

impl Register {
    pub const fn general(number: u8) -> Self {
        Self(number)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }

    pub const fn place(self) -> Place {
        Place::Register(if self.0 < 32 { self.0 % 16 } else { self.0 - 32 })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers(u64);

impl Registers {
    pub const NONE: Self = Self(0);

    /// It cannot mask an instruction.
    pub const K0: Self = Self(1 << 16);

    /// Those that values can be given.
    pub fn of(class: Class, isa: Isa) -> Self {
        Self(match class {
            Class::General => 0xffff & !(1 << RSP),
            Class::Mask => 0xff << 16,
            Class::Vector => ((1 << isa.vector_registers()) - 1) << 32,
        })
    }

    pub fn contains(self, register: Register) -> bool {
        self.0 >> register.0 & 1 == 1
    }

    pub fn insert(&mut self, register: Register) {
        self.0 |= 1 << register.0;
    }

    pub fn remove(&mut self, register: Register) {
        self.0 &= !(1 << register.0);
    }

    pub fn size(self) -> usize {
        self.0.count_ones() as usize
    }

    /// One that the function need not save for its caller, if there is any.
    pub fn best(mut self) -> Option<Register> {
        let saved = Self(CALLEE_SAVED.iter().map(|number| 1 << number).sum());
        (self - saved).next().or(self.next())
    }
}

impl Iterator for Registers {
    type Item = Register;

    fn next(&mut self) -> Option<Register> {
        let first = (self.0 != 0).then(|| Register(self.0.trailing_zeros() as u8))?;
        self.remove(first);
        Some(first)
    }
}

impl Sub for Registers {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Registers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What the registers hold. A value is in at most one.
#[derive(Clone)]
pub struct Held {
    vars: [u32; 64],
    pub occupied: Registers,
    /// Those whose value is not known to be in memory too.
    pub dirty: Registers,
}

impl Default for Held {
    fn default() -> Self {
        Self { vars: [0; 64], occupied: Registers::NONE, dirty: Registers::NONE }
    }
}

impl Held {
    /// Of an occupied register.
    pub fn var(&self, register: Register) -> Var {
        self.vars[register.index()] as Var
    }

    pub fn find(&self, var: Var) -> Option<Register> {
        { self.occupied }.find(|&register| self.var(register) == var)
    }

    pub fn holds(&self, register: Register, var: Var) -> bool {
        self.occupied.contains(register) && self.var(register) == var
    }

    /// Into a free register.
    pub fn insert(&mut self, register: Register, var: Var, is_dirty: bool) {
        self.vars[register.index()] = var as u32;
        self.occupied.insert(register);
        if is_dirty {
            self.dirty.insert(register);
        }
    }

    pub fn remove(&mut self, register: Register) {
        self.occupied.remove(register);
        self.dirty.remove(register);
    }
}
