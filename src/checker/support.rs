//! The named sets of states, which stages and sections share.

use std::rc::Rc;

use super::text::{self, Fields, position};
use super::{Result, Room};

pub(super) struct Supports {
    states: usize,
    named: Vec<Rc<[usize]>>,
}

impl Supports {
    pub fn new(states: usize) -> Self {
        Self { states, named: Vec::new() }
    }

    pub fn add(&mut self, line: &mut Fields, room: &mut Room) -> Result<()> {
        let states = line.list(&mut Room(room.0), |field| position(field, self.states, "state"))?;
        text::increasing(states.iter().copied())?;
        room.spend(1, size_of_val(&states[..]))?;
        self.named.push(states.into());
        Ok(())
    }

    pub fn named(&self, field: &str) -> Result<&Rc<[usize]>> {
        Ok(&self.named[position(field, self.named.len(), "support")?])
    }
}
