//! Union-find on the host, where the caller says which root stays.

use super::lists::*;

pub(crate) struct DisjointSets(Vec<u32>);

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).listed())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_root(&self, member: usize) -> bool {
        self.0[member] as usize == member
    }

    /// It halves the path on its way.
    pub fn root(&mut self, mut member: usize) -> usize {
        while !self.is_root(member) {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    /// Both must be roots.
    pub fn hang(&mut self, root: usize, under: usize) {
        self.0[root] = under as u32;
    }
}
