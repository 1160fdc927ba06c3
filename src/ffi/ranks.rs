//! A session among those of the other ranks. All of them make these calls, in the same order.

use cxx::UniquePtr;

use super::bridge::{Controller, Parcel, Verdict};
use super::session::Session;
use crate::team::{Message, Ranks, Team, Traffic};
use crate::{Error, Result};

impl Ranks for UniquePtr<Controller> {
    fn rank(&self) -> usize {
        Controller::rank(self)
    }

    fn count(&self) -> usize {
        Controller::count(self)
    }

    fn all_gather(&mut self, own: &[u64], all: &mut [u64]) {
        Controller::all_gather(self, own, all);
    }

    fn send(&mut self, to: usize, words: &[u64]) {
        Controller::send(self, to, words);
    }

    fn receive(&mut self, from: usize, words: &mut [u64]) {
        Controller::receive(self, from, words);
    }
}

impl Session {
    /// Until [`leave`](Self::leave), jobs run on all ranks of `controller`.
    pub fn join(&mut self, controller: UniquePtr<Controller>) {
        self.team = Team::new(Box::new(controller));
    }

    /// Tells the others how this rank has fared, and returns what holds for all.
    pub fn leave(&mut self, own: &Verdict) -> Verdict {
        let outcome = match own {
            Verdict { has_failed: false, .. } => Ok(()),
            Verdict { is_aborted: true, .. } => Err(Error::Cancelled),
            Verdict { cause, .. } => Err(Error::Input(cause.clone())),
        };
        let error = std::mem::take(&mut self.team).agree(outcome).err();
        let cause = error.as_ref().map(Error::to_string).unwrap_or_default();
        Verdict { has_failed: error.is_some(), is_aborted: matches!(error, Some(Error::Cancelled)), cause }
    }

    pub fn rank(&self) -> usize {
        self.team.rank()
    }

    pub fn ranks(&self) -> usize {
        self.team.count()
    }

    /// Adds up the counts of all ranks, place by place. Their lists may differ in length.
    pub fn sum(&mut self, counts: &[usize]) -> Result<Vec<usize>> {
        let mut sums = Vec::new();
        for message in self.team.all_gather(Message::of(counts))? {
            let counts = message.reader().take::<usize>();
            sums.resize(sums.len().max(counts.len()), 0);
            sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        }
        Ok(sums)
    }

    /// On rank 0, the bytes of each rank. The others get empty ones.
    pub fn gather(&mut self, bytes: &[u8]) -> Result<Vec<Parcel>> {
        let messages = self.team.gather(Message::of(bytes))?;
        Ok(messages.into_iter().map(|message| Parcel { bytes: message.reader().take().to_vec() }).collect())
    }

    /// A sentence on what this rank has exchanged, or nothing if it is alone.
    pub fn traffic(&self) -> String {
        let Traffic { sent_bytes, received_bytes, roll_calls } = self.team.traffic();
        let rank = self.team.rank();
        let sentence =
            format!(". Rank {rank} sent {sent_bytes} bytes and received {received_bytes} in {roll_calls} rounds");
        if self.team.count() > 1 { sentence } else { String::new() }
    }
}
